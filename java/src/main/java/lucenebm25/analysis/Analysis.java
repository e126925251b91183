package lucenebm25.analysis;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import lucenebm25.analysis.WordMemo.Boundaries;
import lucenebm25.util.Handles;
import lucenebm25.util.Operation;
import lucenebm25.util.Pool;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.StopFilter;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.core.WhitespaceTokenizer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.util.BytesRef;

/** One of Python's analyzers, which makes {@link Tokens} of a {@link Text}. */
public final class Analysis implements Closeable {
  private final Analyzer analyzer;
  private final Boundaries boundaries;
  private final Set<BytesRef> stopwords = new HashSet<>();
  private final Vocabulary vocabulary;

  private final Pool<Cutter> idle = new Pool<>();

  public record Synonyms(BytesRef alias, List<Text> members) {}

  /** Answers with a handle. */
  public record Create(
      String lucene,
      List<String> stopwords,
      List<String> userWords,
      List<Synonyms> synonyms,
      boolean codes,
      int ngrams)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return Handles.add(new Analysis(this));
    }
  }

  /** See {@link #describe}. */
  public record Describe(Analysis analyzer, Text text) implements Operation {
    @Override
    public Object run() throws IOException {
      return analyzer.describe(text);
    }
  }

  /** See {@link #terms}. */
  public record TermsOf(Analysis analyzer, List<Text> texts) implements Operation {
    @Override
    public Object run() throws IOException {
      return analyzer.terms(texts);
    }
  }

  private Analysis(Create spec) throws IOException {
    CharArraySet stop = null;
    if (spec.stopwords() != null) {
      stop = new CharArraySet(spec.stopwords(), !spec.lucene().equals("whitespace"));
      for (String word : spec.stopwords()) {
        stopwords.add(new BytesRef(word));
      }
    }
    analyzer = create(spec.lucene(), stop);
    boundaries = spec.lucene().equals("whitespace") ? Boundaries.WHITESPACE : Boundaries.STANDARD;
    vocabulary = new Vocabulary(spec.userWords(), spec.codes(), spec.ngrams());
    try (Cutter cutter = cutter()) {
      for (Synonyms group : spec.synonyms()) {
        for (Text member : group.members()) {
          vocabulary.addSynonym(cutter.cut(member), group.alias());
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
  public Cutter newCutter() {
    return new Cutter();
  }

  /** Lends a cutter to this thread until it is closed. */
  public Cutter cutter() {
    Cutter cutter = idle.take();
    return cutter == null ? new Cutter() : cutter;
  }

  /** Lower-cases a prefix or a fuzzy term as the analyzer would, without stemming it. */
  public BytesRef normalize(String text) {
    return analyzer.normalize("", text);
  }

  /** The terms, their positions, and their start and end offsets in turn. */
  List<Object> describe(Text text) throws IOException {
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
  List<Object> terms(List<Text> texts) throws IOException {
    List<Object> terms = new ArrayList<>();
    try (Cutter cutter = cutter()) {
      for (Text text : texts) {
        terms.add(cutter.cut(text).copyTerms());
      }
    }
    return terms;
  }

  @Override
  public void close() {
    analyzer.close();
  }

  public final class Cutter implements AutoCloseable {
    private final WordMemo memo = new WordMemo(analyzer, boundaries);
    private final CjkCutter cjk = new CjkCutter(memo, stopwords);
    public final Tokens tokens = new Tokens();

    /** The tokens of a text, valid until the next call. */
    public Tokens cut(Text text) throws IOException {
      tokens.clear();
      if (text instanceof Text.Plain written) {
        BytesRef plain = tokens.text = written.text();
        memo.cut(plain.bytes, plain.offset, plain.offset + plain.length, tokens);
      } else if (text instanceof Text.Segmented prepared) {
        tokens.text = prepared.text();
        cjk.cut(tokens.text, prepared.words(), tokens);
      } else if (text instanceof Text.Located prepared) {
        addLocated(prepared);
      } else {
        for (BytesRef term : ((Text.Ready) text).tokens()) {
          tokens.add(term, tokens.nextPosition++, 0, 0, Tokens.WORD);
        }
        return tokens;
      }
      vocabulary.extend(tokens);
      return tokens;
    }

    /** As in jieba's search mode, stacked tokens come before the word that they are parts of. */
    private void addLocated(Text.Located located) {
      for (int i = 0; i < located.terms().size(); i++) {
        BytesRef term = located.terms().get(i);
        boolean extra = located.stacked().get(i);
        int position = extra ? tokens.nextPosition : tokens.nextPosition++;
        if (!stopwords.contains(term)) {
          int start = located.starts().get(i).intValue();
          int end = located.ends().get(i).intValue();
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
