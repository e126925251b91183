package lucenebm25.invert;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import lucenebm25.analysis.Analysis;
import lucenebm25.analysis.Text;
import lucenebm25.store.Layout;
import lucenebm25.util.Handles;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.DelegatingAnalyzerWrapper;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.codecs.Codec;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.DoublePoint;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SlowCodecReaderWrapper;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.analysis.CannedTokenStream;
import org.apache.lucene.tests.analysis.Token;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;
import org.apache.lucene.util.BytesRef;

/**
 * On random documents, our segment equals the one that a plain IndexWriter makes: in its terms,
 * postings, positions, norms, stored fields, doc values and points. Closing a directory of the test
 * framework also runs CheckIndex on it.
 */
public class BufferedSegmentTest extends LuceneTestCase {
  private static final String[] WORDS =
      "the of a Running runs heat's 3.14 wi-fi PowerShot500 naïve 北京 大学 😀 , -- tv".split(" ");

  private final BufferedSegment ours = new BufferedSegment();
  private final List<Document> theirs = new ArrayList<>();

  public void testStopWordsAndStems() throws IOException {
    assertSameForTexts(Map.of("type", "english"));
  }

  public void testStackedTokens() throws IOException {
    Map<String, Object> synonyms = Map.of("type", "synonym", "synonyms", List.of("tv, television"));
    assertSameForTexts(chain("standard", "lowercase", synonyms, "keyword_repeat", "porter_stem"));
  }

  public void testTokensThatSpanWords() throws IOException {
    assertSameForTexts(chain("whitespace", "stop", "shingle"));
  }

  public void testWeightedTerms() throws IOException {
    for (int batches = TestUtil.nextInt(random(), 2, 3); batches > 0; batches--) {
      List<Document> documents = newDocuments();
      List<Batch.Vector> vectors = new ArrayList<>();
      for (Document document : documents) {
        vectors.add(addVector(document));
      }
      addBatch(documents, List.of(new Batch.Column("v", null, null, null, vectors)), false);
    }
    assertSameSegments(new IndexWriterConfig());
  }

  private static Map<String, Object> chain(String tokenizer, Object... filters) {
    return Map.of("type", "custom", "tokenizer", tokenizer, "filter", List.of(filters));
  }

  private void assertSameForTexts(Object definition) throws IOException {
    boolean discountsOverlaps = random().nextBoolean();
    boolean positions = random().nextInt(4) > 0;
    try (Analysis analysis = analysis(definition, discountsOverlaps);
        Analyzer analyzer = withGaps(analysis.indexAnalyzer())) {
      for (int batches = TestUtil.nextInt(random(), 2, 3); batches > 0; batches--) {
        List<Document> documents = newDocuments();
        List<Batch.Column> columns = new ArrayList<>();
        for (String field : List.of(Layout.CONTENTS, "tags")) {
          columns.add(addTexts(documents, field, analysis, positions));
        }
        addBatch(documents, columns, positions);
      }
      assertSameSegments(
          new IndexWriterConfig(analyzer).setSimilarity(new BM25Similarity(discountsOverlaps)));
    }
  }

  private static Analysis analysis(Object definition, boolean discountsOverlaps)
      throws IOException {
    Analysis.Create create =
        new Analysis.Create(
            Analysis.Kind.CHAIN,
            definition,
            null,
            null,
            null,
            true,
            discountsOverlaps,
            false,
            List.of(),
            List.of(),
            List.of(),
            false,
            1,
            false);
    return (Analysis) Handles.get((Integer) create.run());
  }

  private static Analyzer withGaps(Analyzer analyzer) {
    return new DelegatingAnalyzerWrapper(Analyzer.PER_FIELD_REUSE_STRATEGY) {
      @Override
      protected Analyzer getWrappedAnalyzer(String field) {
        return analyzer;
      }

      @Override
      public int getPositionIncrementGap(String field) {
        return field.equals(Layout.CONTENTS) ? 0 : 100;
      }
    };
  }

  private static List<Document> newDocuments() {
    List<Document> documents = new ArrayList<>();
    for (int left = TestUtil.nextInt(random(), 30, 90); left > 0; left--) {
      documents.add(new Document());
    }
    return documents;
  }

  private static Batch.Column addTexts(
      List<Document> documents, String field, Analysis analysis, boolean positions)
      throws IOException {
    FieldType type = new FieldType();
    type.setIndexOptions(
        positions ? IndexOptions.DOCS_AND_FREQS_AND_POSITIONS : IndexOptions.DOCS_AND_FREQS);
    List<Text> texts = new ArrayList<>();
    List<Long> counts = new ArrayList<>();
    for (Document document : documents) {
      long length = 0;
      counts.add((long) TestUtil.nextInt(random(), 1, 3));
      for (long left = counts.getLast(); left > 0; left--) {
        String text = randomText();
        texts.add(new Text.Plain(new BytesRef(text)));
        document.add(new Field(field, text, type));
        length += countTokens(analysis.indexAnalyzer(), text);
      }
      document.add(new NumericDocValuesField(Layout.lengthField(field), length));
    }
    return new Batch.Column(field, analysis, texts, counts, null);
  }

  /** Some are empty, some long, and some have a long run of stop words. */
  private static String randomText() {
    StringBuilder text = new StringBuilder();
    for (int left = random().nextInt(random().nextInt(50) == 0 ? 400 : 12); left > 0; left--) {
      text.append(
          switch (random().nextInt(20)) {
            case 0 -> TestUtil.randomRealisticUnicodeString(random());
            case 1 -> "the ".repeat(random().nextInt(40));
            case 2, 3, 4 -> TestUtil.randomSimpleString(random(), 3);
            default -> WORDS[random().nextInt(WORDS.length)];
          });
      text.append(random().nextInt(10) == 0 ? "\n" : " ");
    }
    return text.toString();
  }

  private static int countTokens(Analyzer analyzer, String text) throws IOException {
    int count = 0;
    try (TokenStream tokens = analyzer.tokenStream("", text)) {
      for (tokens.reset(); tokens.incrementToken(); ) {
        count++;
      }
      tokens.end();
    }
    return count;
  }

  private static Batch.Vector addVector(Document document) {
    Batch.Vector vector = new Batch.Vector(new ArrayList<>(), new ArrayList<>());
    List<Token> tokens = new ArrayList<>();
    long length = 0;
    for (String word : WORDS) {
      if (random().nextInt(4) == 0) {
        int weight = TestUtil.nextInt(random(), 1, 1 << random().nextInt(25));
        vector.terms().add(new BytesRef(word));
        vector.weights().add((long) weight);
        tokens.add(new Token(word, 0, 0));
        tokens.getLast().setTermFrequency(weight);
        length += weight;
      }
    }
    FieldType type = new FieldType();
    type.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
    document.add(new Field("v", new CannedTokenStream(tokens.toArray(Token[]::new)), type));
    document.add(new NumericDocValuesField(Layout.lengthField("v"), length));
    return vector;
  }

  /** Gives the documents ids, stored text and metadata, and adds them to both sides. */
  private void addBatch(List<Document> documents, List<Batch.Column> columns, boolean positions)
      throws IOException {
    List<BytesRef> ids = new ArrayList<>();
    List<BytesRef> raws = new ArrayList<>();
    List<BytesRef> parents = new ArrayList<>();
    List<List<Object>> metadata = new ArrayList<>();
    long number = 1 + theirs.size();
    for (Document document : documents) {
      String parent = TestUtil.randomUnicodeString(random(), 2);
      String id = parent + "#" + theirs.size();
      String raw = TestUtil.randomUnicodeString(random(), 200);
      ids.add(new BytesRef(id));
      raws.add(new BytesRef(raw));
      parents.add(new BytesRef(parent));
      metadata.add(addMetadata(document));
      document.add(new StringField(Layout.ID, id, Field.Store.YES));
      document.add(new BinaryDocValuesField(Layout.ID, new BytesRef(id)));
      document.add(new StoredField(Layout.RAW, raw));
      document.add(new StringField(Layout.PARENT, parent, Field.Store.NO));
      document.add(new NumericDocValuesField(Layout.BATCH, number));
      theirs.add(document);
    }
    ours.add(new Batch(ids, columns, null, positions, false, raws, parents, metadata, number));
  }

  private static List<Object> addMetadata(Document document) {
    List<Object> pairs = new ArrayList<>();
    for (int left = random().nextInt(5); left > 0; left--) {
      String key = "." + random().nextInt(3);
      Field field =
          switch (random().nextInt(3)) {
            case 0 ->
                new LongPoint("meta.integer" + key, random().nextLong() >> random().nextInt(64));
            case 1 -> new DoublePoint("meta.float" + key, random().nextGaussian());
            default ->
                new StringField("meta.text" + key, new BytesRef(WORDS[left]), Field.Store.NO);
          };
      document.add(field);
      pairs.add(new BytesRef(field.name()));
      pairs.add(field instanceof StringField ? field.binaryValue() : field.numericValue());
    }
    return pairs;
  }

  private void assertSameSegments(IndexWriterConfig plain) throws IOException {
    Codec.setDefault(TestUtil.getDefaultCodec()); // the framework has drawn another at random
    try (Directory expected = newDirectory();
        Directory actual = newDirectory()) {
      plain.setCodec(Codec.getDefault()).setRAMBufferSizeMB(1024);
      try (IndexWriter writer = new IndexWriter(expected, plain)) {
        for (Document document : theirs) {
          writer.addDocument(document);
        }
      }
      IndexWriterConfig direct = new IndexWriterConfig().setCodec(new DirectCodec());
      try (IndexWriter writer = new IndexWriter(actual, direct)) {
        writer.addIndexes(SlowCodecReaderWrapper.wrap(ours.whole()));
      }
      try (DirectoryReader left = DirectoryReader.open(expected);
          DirectoryReader right = DirectoryReader.open(actual)) {
        assertEquals(theirs.size(), right.numDocs());
        assertReaderEquals("our segment", left, right);
      }
    }
  }
}
