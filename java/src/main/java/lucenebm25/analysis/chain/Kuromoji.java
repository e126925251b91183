package lucenebm25.analysis.chain;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.ja.JapaneseAnalyzer;
import org.apache.lucene.analysis.ja.JapaneseBaseFormFilter;
import org.apache.lucene.analysis.ja.JapaneseIterationMarkCharFilter;
import org.apache.lucene.analysis.ja.JapaneseKatakanaStemFilter;
import org.apache.lucene.analysis.ja.JapaneseNumberFilter;
import org.apache.lucene.analysis.ja.JapanesePartOfSpeechStopFilter;
import org.apache.lucene.analysis.ja.JapaneseReadingFormFilter;
import org.apache.lucene.analysis.ja.JapaneseTokenizer;
import org.apache.lucene.analysis.ja.dict.UserDictionary;

/** The components of the servers' plugin for Japanese, analysis-kuromoji. */
final class Kuromoji {
  private Kuromoji() {}

  static Analyzer analyzer(Step step) {
    return new JapaneseAnalyzer(
        userDictionary(step),
        mode(step),
        stopWords(step, "stopwords_case"),
        JapaneseAnalyzer.getDefaultStopTags());
  }

  static UnaryOperator<Reader> iterationMarks(Step step) {
    boolean kanji = step.flag("normalize_kanji", true);
    boolean kana = step.flag("normalize_kana", true);
    return in -> new JapaneseIterationMarkCharFilter(in, kanji, kana);
  }

  static Supplier<Tokenizer> tokenizer(Step step) {
    UserDictionary words = userDictionary(step);
    JapaneseTokenizer.Mode mode = mode(step);
    boolean dropsPunctuation = step.flag("discard_punctuation", true);
    boolean dropsCompounds = step.flag("discard_compound_token", false);
    if (step.number("nbest_cost", -1) > 0 || step.has("nbest_examples")) {
      throw new UnsupportedOperationException("lucene-bm25's 'kuromoji_tokenizer' has no nbest");
    }
    return () -> new JapaneseTokenizer(words, dropsPunctuation, dropsCompounds, mode);
  }

  static UnaryOperator<TokenStream> filter(Step step) {
    return switch (step.type) {
      case "kuromoji_baseform" -> JapaneseBaseFormFilter::new;
      case "kuromoji_number" -> JapaneseNumberFilter::new;
      case "kuromoji_part_of_speech" -> {
        Set<String> tags =
            step.has("stoptags")
                ? Set.copyOf(step.list("stoptags"))
                : JapaneseAnalyzer.getDefaultStopTags();
        yield in -> new JapanesePartOfSpeechStopFilter(in, tags);
      }
      case "kuromoji_readingform" -> {
        boolean romaji = step.flag("use_romaji", false);
        yield in -> new JapaneseReadingFormFilter(in, romaji);
      }
      case "kuromoji_stemmer" -> {
        int shortest = step.number("minimum_length", 4);
        yield in -> new JapaneseKatakanaStemFilter(in, shortest);
      }
      case "ja_stop" -> {
        CharArraySet words = stopWords(step, "ignore_case");
        yield in -> new StopFilter(in, words);
      }
      default -> throw step.unsupported("token filter");
    };
  }

  private static CharArraySet stopWords(Step step, String caseOption) {
    CharArraySet japanese = JapaneseAnalyzer.getDefaultStopSet();
    CharArraySet words = step.stopWords("stopwords", japanese, step.flag(caseOption, false));
    if (step.list("stopwords").contains("_japanese_")) {
      words.addAll(japanese);
    }
    return words;
  }

  private static JapaneseTokenizer.Mode mode(Step step) {
    return switch (step.text("mode", "search").toLowerCase(Locale.ROOT)) {
      case "search" -> JapaneseTokenizer.Mode.SEARCH;
      case "normal" -> JapaneseTokenizer.Mode.NORMAL;
      case "extended" -> JapaneseTokenizer.Mode.EXTENDED;
      default -> throw step.bad("takes search, normal or extended as 'mode'");
    };
  }

  private static UserDictionary userDictionary(Step step) {
    StringBuilder rules = new StringBuilder();
    for (Object rule : step.items("user_dictionary_rules")) {
      rules.append(rule).append('\n');
    }
    try {
      return UserDictionary.open(new StringReader(rules.toString()));
    } catch (IOException | RuntimeException error) {
      throw step.bad("has a bad user dictionary: " + error.getMessage());
    }
  }
}
