package lucenebm25;

import java.util.List;
import java.util.Map;
import lucenebm25.analysis.Text;
import lucenebm25.query.UserQuery;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.util.BytesRef;

public class DecoderTest extends LuceneTestCase {
  record Request(int mostHits, boolean load, Double share, UserQuery query) {}

  private static Request decode(Map<String, Object> request) {
    return Decoder.decode((Message) Unpacker.unpack(Packer.pack(request)), Request.class);
  }

  public void testKeysFillComponentsAndTheRestAreNullOrFalse() {
    assertEquals(new Request(3, false, null, null), decode(Map.of("most_hits", 3)));
    assertEquals(
        new Request(3, true, 1.0, null), decode(Map.of("most_hits", 3, "load", true, "share", 1)));
  }

  public void testAMisspeltKeyIsRefused() {
    var error =
        expectThrows(
            IllegalArgumentException.class, () -> decode(Map.of("most_hits", 3, "laod", true)));
    assertTrue(error.getMessage(), error.getMessage().contains("laod"));
  }

  public void testAMissingNumberIsRefused() {
    var error = expectThrows(IllegalArgumentException.class, () -> decode(Map.of("load", true)));
    assertTrue(error.getMessage(), error.getMessage().contains("mostHits"));
  }

  public void testASealedTypeTakesTheFormThatFits() {
    BytesRef heat = new BytesRef("heat");
    assertEquals(new UserQuery.Words(new Text.Plain(heat)), query("heat"));
    assertEquals(new UserQuery.Words(new Text.Ready(List.of(heat))), query(List.of("heat")));
    assertEquals(
        new UserQuery.Weighted(List.of(heat), List.of(2f)),
        query(Map.of("terms", List.of("heat"), "weights", List.of(2))));
    expectThrows(IllegalArgumentException.class, () -> query(Map.of("wieghts", List.of(2))));
  }

  private static UserQuery query(Object query) {
    return decode(Map.of("most_hits", 1, "query", query)).query();
  }
}
