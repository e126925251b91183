import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.QueryBuilder;

/** Indexes lines of text as any Java program might, and prints the hits of some queries. */
public class OwnIndex {
  public static void main(String[] arguments) throws Exception {
    var analyzer = new EnglishAnalyzer();
    var config = new IndexWriterConfig(analyzer).setSoftDeletesField("gone").setMaxBufferedDocs(70);
    List<String> texts = Files.readAllLines(Path.of(arguments[1]));
    try (var writer = new IndexWriter(FSDirectory.open(Path.of(arguments[0])), config)) {
      for (int n = 0; n < texts.size(); n++) {
        writer.addDocument(document(n, texts.get(n)));
      }
      var gone = new NumericDocValuesField("gone", 1);
      for (int n = 0; n < 20; n++) {
        writer.softUpdateDocument(new Term("term", "" + n), document(n, "heat flow"), gone);
      }
      writer.deleteDocuments(new Term("term", "21"));
      writer.commit();
      var searcher = new IndexSearcher(DirectoryReader.open(writer));
      for (int n = 2; n < arguments.length; n++) {
        var query = new QueryBuilder(analyzer).createBooleanQuery("body", arguments[n]);
        for (ScoreDoc hit : searcher.search(query, texts.size()).scoreDocs) {
          String id = searcher.storedFields().document(hit.doc).get("stored");
          System.out.println((n - 2) + " " + id + " " + hit.score);
        }
      }
    }
  }

  private static List<IndexableField> document(int id, String text) {
    return List.of(
        new StringField("term", "" + id, Field.Store.NO),
        new StoredField("stored", "" + id),
        new SortedDocValuesField("sorted", new BytesRef("" + id)),
        new NumericDocValuesField("number", id),
        new StoredField("year", 1950 + id),
        new TextField("body", text, Field.Store.YES));
  }
}
