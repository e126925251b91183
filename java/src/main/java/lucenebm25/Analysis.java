package lucenebm25;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import lucenebm25.WordMemo.Boundaries;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.core.WhitespaceTokenizer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.util.BytesRef;

/**
 * One of Python's analyzers. A text arrives in one of four forms: a string; a list of ready tokens;
 * {text, words} for folded and segmented CJK text; or {terms, starts, ends, stacked} from a
 * tokenizer in Python.
 */
final class Analysis implements Closeable {
  private final Analyzer analyzer;
  private final Boundaries boundaries;
  private final Set<BytesRef> stopwords = new HashSet<>();
  private final Vocabulary vocabulary;

  private final Pool<Cutter> idle = new Pool<>();

  Analysis(Message spec) throws IOException {
    CharArraySet stop = null;
    if (spec.has("stopwords")) {
      stop =
          new CharArraySet(spec.strings("stopwords"), !spec.string("lucene").equals("whitespace"));
      for (String word : spec.strings("stopwords")) {
        stopwords.add(new BytesRef(word));
      }
    }
    analyzer = create(spec.string("lucene"), stop);
    boundaries =
        spec.string("lucene").equals("whitespace") ? Boundaries.WHITESPACE : Boundaries.STANDARD;
    vocabulary =
        new Vocabulary(spec.strings("user_words"), spec.flag("codes"), spec.integer("ngrams"));
    try (Cutter cutter = cutter()) {
      for (Message group : spec.messages("synonyms")) {
        for (Object member : group.list("members")) {
          vocabulary.addSynonym(cutter.cut(member), group.bytes("alias"));
        }
      }
    }
  }

  private static Analyzer create(String name, CharArraySet stop) {
    CharArraySet stopOrNone = stop == null ? CharArraySet.EMPTY_SET : stop;
    if (name.equals("mixed")) {
      // Left unstemmed, "was" and "are" do not turn into the abbreviations "wa" and "ar".
      return new EnglishAnalyzer(stopOrNone, EnglishAnalyzer.ENGLISH_STOP_WORDS_SET);
    } else if (name.equals("whitespace")) {
      return new Analyzer() {
        @Override
        protected TokenStreamComponents createComponents(String field) {
          Tokenizer source = new WhitespaceTokenizer();
          return new TokenStreamComponents(source, new StopFilter(source, stopOrNone));
        }
      };
    }
    try {
      Class<?> type = Class.forName("org.apache.lucene.analysis." + name + "Analyzer");
      return (Analyzer)
          (stop == null
              ? type.getConstructor().newInstance()
              : type.getConstructor(CharArraySet.class).newInstance(stop));
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  /** A cutter for keeps, whose dictionary will hold only the terms of the caller's texts. */
  Cutter newCutter() {
    return new Cutter();
  }

  /** Lends a cutter to this thread until it is closed. */
  Cutter cutter() {
    Cutter cutter = idle.take();
    return cutter == null ? new Cutter() : cutter;
  }

  /** Lower-cases a prefix or a fuzzy term as the analyzer would, without stemming it. */
  BytesRef normalize(String text) {
    return analyzer.normalize("", text);
  }

  /** The terms, their positions, and their start and end offsets in turn. */
  List<Object> describe(Object text) throws IOException {
    try (Cutter cutter = cutter()) {
      Tokens tokens = cutter.cut(text);
      int[] positions = new int[tokens.size];
      int[] offsets = new int[2 * tokens.size];
      for (int token = 0; token < tokens.size; token++) {
        positions[token] = tokens.position(token);
        offsets[2 * token] = tokens.start(token);
        offsets[2 * token + 1] = tokens.end(token);
      }
      tokens.toCharacters(offsets);
      return List.of(tokens.copyTerms(), positions, offsets);
    }
  }

  /** Only the terms, of each of many texts. */
  List<Object> terms(List<?> texts) throws IOException {
    List<Object> terms = new ArrayList<>();
    try (Cutter cutter = cutter()) {
      for (Object text : texts) {
        terms.add(cutter.cut(text).copyTerms());
      }
    }
    return terms;
  }

  @Override
  public void close() {
    analyzer.close();
  }

  final class Cutter implements AutoCloseable {
    private final WordMemo memo = new WordMemo(analyzer, boundaries);
    private final CjkCutter cjk = new CjkCutter(memo, stopwords);
    final Tokens tokens = new Tokens();

    /** The tokens of a text, valid until the next call. */
    Tokens cut(Object text) throws IOException {
      tokens.clear();
      if (text instanceof BytesRef plain) {
        tokens.text = plain;
        memo.cut(plain.bytes, plain.offset, plain.offset + plain.length, tokens);
      } else if (text instanceof Message prepared && prepared.has("words")) {
        tokens.text = prepared.bytes("text");
        cjk.cut(tokens.text, prepared.bytes("words"), tokens);
      } else if (text instanceof Message prepared) {
        addLocated(prepared);
      } else {
        for (Object term : (List<?>) text) {
          tokens.add((BytesRef) term, tokens.nextPosition++, 0, 0, Tokens.WORD);
        }
        return tokens;
      }
      vocabulary.extend(tokens);
      return tokens;
    }

    /** As in jieba's search mode, stacked tokens come before the word that they are parts of. */
    private void addLocated(Message located) {
      List<?> terms = located.list("terms");
      List<?> starts = located.list("starts");
      List<?> ends = located.list("ends");
      List<?> stacked = located.list("stacked");
      for (int i = 0; i < terms.size(); i++) {
        BytesRef term = (BytesRef) terms.get(i);
        boolean extra = (Boolean) stacked.get(i);
        int position = extra ? tokens.nextPosition : tokens.nextPosition++;
        if (!stopwords.contains(term)) {
          int start = ((Long) starts.get(i)).intValue();
          int end = ((Long) ends.get(i)).intValue();
          tokens.add(term, position, start, end, extra ? Tokens.EXTRA : Tokens.WORD);
        }
      }
    }

    @Override
    public void close() {
      tokens.text = null;
      if (!tokens.isLarge()) {
        idle.giveBack(this);
      }
    }
  }
}
