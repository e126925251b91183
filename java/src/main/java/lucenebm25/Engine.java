package lucenebm25;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import lucenebm25.util.Failure;
import lucenebm25.util.Operation;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.util.BytesRef;

/** Routes Python's requests. An answer is [null, value], or [kind of failure, message]. */
public final class Engine implements UnaryOperator<byte[]> {
  // Held here because a logger that nothing refers to forgets its level.
  private final Logger luceneLog = Logger.getLogger("org.apache.lucene");

  public Engine() {
    luceneLog.setLevel(Level.OFF);
    IndexSearcher.setMaxClauseCount(Integer.MAX_VALUE);
  }

  @Override
  public byte[] apply(byte[] bytes) {
    try {
      Message request = (Message) Unpacker.unpack(bytes);
      String name = ((BytesRef) request.values().remove("op")).utf8ToString();
      Operation operation = Decoder.decode(request, Operations.named(name));
      return Packer.pack(Arrays.asList(null, operation.run()));
    } catch (Throwable thrown) {
      Failure failure = Failure.from(thrown);
      return Packer.pack(Arrays.asList(failure.kind.name(), failure.getMessage()));
    }
  }
}
