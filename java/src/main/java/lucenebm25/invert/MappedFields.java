package lucenebm25.invert;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lucenebm25.analysis.Analysis;
import lucenebm25.analysis.Text;
import lucenebm25.analysis.Tokens;
import lucenebm25.util.Failure;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.AnalyzerWrapper;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.core.KeywordAnalyzer;
import org.apache.lucene.analysis.ngram.EdgeNGramTokenFilter;
import org.apache.lucene.analysis.shingle.FixedShingleFilter;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.document.DoublePoint;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.ParallelLeafReader;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.search.similarities.PerFieldSimilarityWrapper;
import org.apache.lucene.search.similarities.Similarity;
import org.apache.lucene.store.ByteBuffersDirectory;

/**
 * The fields of a server's mapping, for the documents of one segment. A stock IndexWriter inverts
 * them in memory, so that norms, positions and gaps come out as they do on the server.
 */
public final class MappedFields {
  /**
   * One field of a batch, with the texts or the numbers of each document.
   *
   * @param analyzer null for texts that are terms as they are
   * @param prefixes the shortest and the longest prefix to index of each token, or null
   */
  public record Column(
      String name,
      Analysis analyzer,
      IndexOptions options,
      boolean norms,
      boolean discountOverlaps,
      int gap,
      int shingles,
      List<Integer> prefixes,
      List<List<Text>> texts,
      List<List<Object>> numbers) {}

  private static final Analyzer WHOLE = new KeywordAnalyzer();

  private final Map<String, Column> columns = new HashMap<>();
  private final IndexWriter writer;

  MappedFields() throws IOException {
    Similarity norms =
        new PerFieldSimilarityWrapper() {
          @Override
          public Similarity get(String field) {
            return new BM25Similarity(columns.get(field).discountOverlaps);
          }
        };
    // The caller ends the segment long before this writer would flush.
    IndexWriterConfig config =
        new IndexWriterConfig(new ByColumn())
            .setSimilarity(norms)
            .setRAMBufferSizeMB(1900)
            .setUseCompoundFile(false)
            .setMergePolicy(NoMergePolicy.INSTANCE);
    writer = new IndexWriter(new ByteBuffersDirectory(), config);
  }

  void add(Batch batch) throws IOException {
    List<FieldType> types = new ArrayList<>();
    for (Column column : batch.mapped()) {
      columns.put(column.name, column);
      types.add(new FieldType());
      types.getLast().setIndexOptions(column.options);
      types.getLast().setOmitNorms(!column.norms);
    }
    for (int row = 0; row < batch.ids().size(); row++) {
      List<Field> document = new ArrayList<>();
      for (int i = 0; i < types.size(); i++) {
        addValues(batch.mapped().get(i), row, types.get(i), document);
      }
      try {
        writer.addDocument(document);
      } catch (IllegalArgumentException refused) {
        throw Failure.input(
            "document '" + batch.ids().get(row).utf8ToString() + "': " + refused.getMessage());
      }
    }
  }

  private static void addValues(Column column, int row, FieldType type, List<Field> document)
      throws IOException {
    if (column.numbers != null) {
      for (Object number : column.numbers.get(row)) {
        document.add(
            number instanceof Long whole
                ? new LongPoint(column.name, whole)
                : new DoublePoint(column.name, (Double) number));
      }
      return;
    }
    for (Text text : column.texts.get(row)) {
      boolean isLucenes = column.analyzer == null || column.analyzer.indexAnalyzer() != null;
      document.add(
          isLucenes && text instanceof Text.Plain plain
              ? new Field(column.name, plain.text().utf8ToString(), type)
              : new Field(column.name, finished(column, cutHere(column.analyzer, text)), type));
    }
  }

  long bytes() {
    return writer.ramBytesUsed();
  }

  /** These fields beside the others of the same documents. No more can be added afterwards. */
  LeafReader beside(LeafReader others) throws IOException {
    try (writer) {
      LeafReader own = DirectoryReader.open(writer).leaves().getFirst().reader();
      return new ParallelLeafReader(
          false, new LeafReader[] {others, own}, new LeafReader[] {others});
    }
  }

  /** The tokens of an analyzer that is not one of Lucene's. */
  private static TokenStream cutHere(Analysis analysis, Text text) throws IOException {
    List<String> terms = new ArrayList<>();
    List<Integer> steps = new ArrayList<>();
    try (Analysis.Reader reader = analysis.forDocuments()) {
      Tokens tokens = reader.read(text);
      for (int token = 0, last = -1; token < tokens.size; token++) {
        terms.add(tokens.term(token).utf8ToString());
        steps.add(Math.max(0, tokens.position(token) - last));
        last += steps.getLast();
      }
    }
    return new TokenStream() {
      private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
      private final PositionIncrementAttribute step =
          addAttribute(PositionIncrementAttribute.class);
      private int next;

      @Override
      public boolean incrementToken() {
        clearAttributes();
        if (next < terms.size()) {
          term.append(terms.get(next));
          step.setPositionIncrement(steps.get(next));
        }
        return next++ < terms.size();
      }
    };
  }

  /** What a hidden field makes of its parent's tokens. */
  private static TokenStream finished(Column column, TokenStream tokens) {
    if (column.shingles > 1) {
      tokens = column.prefixes == null ? tokens : new Padded(tokens, column.shingles - 1);
      tokens = new FixedShingleFilter(tokens, column.shingles, " ", "");
    }
    return column.prefixes == null
        ? tokens
        : new EdgeNGramTokenFilter(
            tokens, column.prefixes.get(0), column.prefixes.get(1), column.shingles > 1);
  }

  /** Ends in empty positions, so that the last words begin shingles too. */
  private static final class Padded extends TokenFilter {
    private final PositionIncrementAttribute step = addAttribute(PositionIncrementAttribute.class);
    private final int positions;

    Padded(TokenStream tokens, int positions) {
      super(tokens);
      this.positions = positions;
    }

    @Override
    public boolean incrementToken() throws IOException {
      return input.incrementToken();
    }

    @Override
    public void end() throws IOException {
      super.end();
      step.setPositionIncrement(positions);
    }
  }

  private final class ByColumn extends AnalyzerWrapper {
    ByColumn() {
      super(PER_FIELD_REUSE_STRATEGY);
    }

    @Override
    protected Analyzer getWrappedAnalyzer(String field) {
      Analysis analysis = columns.get(field).analyzer;
      return analysis == null || analysis.indexAnalyzer() == null
          ? WHOLE
          : analysis.indexAnalyzer();
    }

    @Override
    protected TokenStreamComponents wrapComponents(String field, TokenStreamComponents own) {
      return new TokenStreamComponents(
          own.getSource(), finished(columns.get(field), own.getTokenStream()));
    }

    @Override
    public int getPositionIncrementGap(String field) {
      return columns.get(field).gap;
    }
  }
}
