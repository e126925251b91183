package lucenebm25;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import lucenebm25.util.Failure;
import lucenebm25.util.Operation;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.util.BytesRef;

/** Routes Python's requests. An answer is [null, value], or [kind of failure, message]. */
public final class Engine implements UnaryOperator<byte[]> {
  private final Diagnosis diagnosis = new Diagnosis();

  public Engine() {
    IndexSearcher.setMaxClauseCount(Integer.MAX_VALUE);
  }

  @Override
  public byte[] apply(byte[] bytes) {
    Message request = null;
    try {
      request = (Message) Unpacker.unpack(bytes);
      String name = ((BytesRef) request.values().remove("op")).utf8ToString();
      Operation operation = Decoder.decode(request, Operations.named(name));
      return Packer.pack(Arrays.asList(null, operation.run()));
    } catch (Throwable thrown) {
      Failure failure = diagnosis.of(thrown, request);
      return Packer.pack(Arrays.asList(failure.kind.name(), failure.getMessage()));
    }
  }
}
