package lucenebm25;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import lucenebm25.cache.CachedSearch;
import lucenebm25.cache.TopHits;
import lucenebm25.query.Options;
import lucenebm25.query.Plan;
import lucenebm25.read.Commit;
import lucenebm25.store.Layout;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.Field.Store;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.SynonymQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.util.BytesRef;

/** The cached searches against the stock searcher, through commits that share their segments. */
@LuceneTestCase.SuppressCodecs("SimpleText")
public class CachedSearchTest extends LuceneTestCase {
  private static final Sort ORDER =
      new Sort(SortField.FIELD_SCORE, new SortField(Layout.ID, SortField.Type.STRING_VAL));
  private static final List<Map<String, Object>> FORMULAS =
      List.of(
          Map.of("kind", "LUCENE", "parameters", Map.of("k1", 1.2, "b", 0.75)),
          Map.of("kind", "LUCENE", "parameters", Map.of("k1", 0.0, "b", 0.4)),
          Map.of("kind", "ELASTICSEARCH", "parameters", Map.of("k1", 2.0, "b", 1.0)),
          Map.of("kind", "QLD", "parameters", Map.of("mu", 10.0)));

  public void testHitsAndScoresEqualLucenes() throws IOException {
    try (Directory directory = newDirectory();
        IndexWriter writer =
            new IndexWriter(
                directory,
                newIndexWriterConfig(new WhitespaceAnalyzer()).setMaxBufferedDocs(700))) {
      DirectoryReader reader = null;
      for (int count : new int[] {atLeast(3000), 1, 20, 1, 400, 3}) {
        for (int i = 0; i < count; i++) {
          put(writer, Integer.toString(random().nextInt(6000)));
        }
        DirectoryReader older = reader;
        reader =
            older == null ? DirectoryReader.open(writer) : DirectoryReader.openIfChanged(older);
        if (older != null) {
          older.close();
        }
        Commit commit = new Commit(reader);
        for (int i = 0; i < 100; i++) {
          compare(commit, query(), List.of(1, 10, 200).get(random().nextInt(3)));
        }
      }
      reader.close();
    }
  }

  private static void compare(Commit commit, Query query, int k) throws IOException {
    Object formula = FORMULAS.get(random().nextInt(FORMULAS.size()));
    byte[] options =
        Packer.pack(
            Map.of("formula", formula, "fields", List.of(), "tie_breaker", 1, "cache", true));
    Plan plan = new Plan(commit, Decoder.decode((Message) Unpacker.unpack(options), Options.class));
    CachedSearch search =
        new CachedSearch(
            plan,
            k,
            1,
            missed -> {
              throw new AssertionError("the cache did not serve " + missed);
            });
    TopHits hits = search.top(query);
    ScoreDoc[] expected = plan.searcher.search(query, k, ORDER).scoreDocs;
    assertEquals(query.toString(), expected.length, hits.documents().length);
    for (int i = 0; i < expected.length; i++) {
      Object[] keys = ((FieldDoc) expected[i]).fields;
      assertEquals(query.toString(), (Float) keys[0], hits.scores()[i], 0);
      assertEquals(query.toString(), expected[i].doc, hits.documents()[i]);
      assertEquals(keys[1], search.id(hits.documents()[i]));
    }
  }

  private static void put(IndexWriter writer, String id) throws IOException {
    writer.updateDocument(
        new Term(Layout.ID, id),
        List.of(
            new StringField(Layout.ID, id, Store.NO),
            new BinaryDocValuesField(Layout.ID, new BytesRef(id)),
            new TextField("title", text(3), Store.NO),
            new TextField("text", text(30), Store.NO)));
  }

  private static String word() {
    return "w" + (int) Math.pow(500, random().nextDouble());
  }

  private static String text(int longest) {
    StringBuilder text = new StringBuilder();
    for (int left = random().nextInt(longest + 1); left > 0; left--) {
      text.append(word()).append(' ');
    }
    return text.toString();
  }

  private static Query query() {
    return switch (random().nextInt(5)) {
      case 0 -> new PhraseQuery("text", word(), word());
      case 1 -> new DisjunctionMaxQuery(List.of(words("title"), words("text")), 0.3f);
      case 2 -> anyOf(List.of(new BoostQuery(words("title"), 2.5f), words("text")));
      default -> words("text");
    };
  }

  private static Query words(String field) {
    List<Query> terms = new ArrayList<>();
    for (int left = 1 + random().nextInt(10); left > 0; left--) {
      Term term = new Term(field, word());
      terms.add(
          random().nextInt(10) == 0
              ? new SynonymQuery.Builder(field)
                  .addTerm(term)
                  .addTerm(new Term(field, "w0"))
                  .addTerm(new Term(field, "w499"))
                  .build()
              : new TermQuery(term));
    }
    return anyOf(terms);
  }

  private static Query anyOf(List<Query> clauses) {
    BooleanQuery.Builder any = new BooleanQuery.Builder();
    clauses.forEach(clause -> any.add(clause, Occur.SHOULD));
    return any.build();
  }
}
