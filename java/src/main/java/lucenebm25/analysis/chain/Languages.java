package lucenebm25.analysis.chain;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArraySet;

/** Lucene's analyzers for single languages, by the servers' names. Only those used are loaded. */
final class Languages {
  // "de.German" is org.apache.lucene.analysis.de.GermanAnalyzer.
  private static final String CLASSES =
      "en.English cjk.CJK ar.Arabic hy.Armenian eu.Basque bn.Bengali br.Brazilian bg.Bulgarian"
          + " ca.Catalan cz.Czech da.Danish nl.Dutch et.Estonian fi.Finnish fr.French gl.Galician"
          + " de.German el.Greek hi.Hindi hu.Hungarian id.Indonesian ga.Irish it.Italian"
          + " lv.Latvian lt.Lithuanian no.Norwegian fa.Persian pt.Portuguese ro.Romanian"
          + " ru.Russian sr.Serbian ckb.Sorani es.Spanish sv.Swedish th.Thai tr.Turkish";
  private static final Map<String, String> CLASS_BY_NAME = new HashMap<>();

  static {
    for (String name : CLASSES.split(" ")) {
      String language = name.substring(name.indexOf('.') + 1).toLowerCase(Locale.ROOT);
      CLASS_BY_NAME.put(language, name);
    }
  }

  private Languages() {}

  private static Class<?> analyzerClass(String language) throws ClassNotFoundException {
    String name = CLASS_BY_NAME.get(language);
    return Class.forName("org.apache.lucene.analysis.".concat(name).concat("Analyzer"));
  }

  /** The list that a name such as {@code _french_} stands for, or null. */
  static CharArraySet stopWords(String name) {
    if (name.equals("_none_")) {
      return CharArraySet.EMPTY_SET;
    }
    boolean isName = name.length() > 2 && name.startsWith("_") && name.endsWith("_");
    String language = isName ? name.substring(1, name.length() - 1) : "";
    try {
      return CLASS_BY_NAME.containsKey(language)
          ? (CharArraySet) analyzerClass(language).getMethod("getDefaultStopSet").invoke(null)
          : null;
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  static Analyzer analyzer(Step step) {
    if (!CLASS_BY_NAME.containsKey(step.type)) {
      throw step.unsupported("analyzer");
    } else if (step.type.equals("thai")) {
      Tokenizers.requireThaiDictionary();
    }
    boolean canExclude = !Set.of("cjk", "greek", "persian", "thai").contains(step.type);
    boolean excludes = canExclude && step.has("stem_exclusion");
    CharArraySet stop = step.stopWords("stopwords", null, step.flag("stopwords_case", false));
    try {
      Class<?> type = analyzerClass(step.type);
      if (excludes) {
        return (Analyzer)
            type.getConstructor(CharArraySet.class, CharArraySet.class)
                .newInstance(
                    stop == null ? stopWords("_" + step.type + "_") : stop,
                    new CharArraySet(step.list("stem_exclusion"), false));
      }
      return (Analyzer)
          (stop == null
              ? type.getConstructor().newInstance()
              : type.getConstructor(CharArraySet.class).newInstance(stop));
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }
}
