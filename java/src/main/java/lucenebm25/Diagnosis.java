package lucenebm25;

import java.io.IOException;
import java.util.logging.Level;
import java.util.logging.Logger;
import lucenebm25.read.Commit;
import lucenebm25.util.Failure;
import lucenebm25.util.Handles;
import org.apache.lucene.index.CorruptIndexException;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.InfoStream;
import org.apache.lucene.util.PrintStreamInfoStream;

/** Tells a damaged index from a bug, and shows a maintainer what Java and Lucene have to say. */
final class Diagnosis {
  private final boolean isVerbose = isSet(System.getenv("LUCENE_BM25_DEBUG"));

  // Held here because a logger that nothing refers to forgets its level.
  private final Logger luceneLog = Logger.getLogger("org.apache.lucene");

  Diagnosis() {
    if (isVerbose) {
      InfoStream.setDefault(new PrintStreamInfoStream(System.err));
    } else {
      luceneLog.setLevel(Level.OFF);
    }
  }

  private static boolean isSet(String value) {
    return value != null && !value.isEmpty() && !value.equals("0");
  }

  /** What to tell Python of an exception. The request is null if it could not be read. */
  Failure of(Throwable thrown, Message request) {
    if (isVerbose) {
      thrown.printStackTrace();
    }
    Failure failure = Failure.from(thrown);
    if (failure.kind == Failure.Kind.INTERNAL
        && request != null
        && request.values().get("index") instanceof Long handle
        && Handles.get(handle.intValue()) instanceof Commit commit) {
      return damageOr(failure, commit);
    }
    return failure;
  }

  /** Searches do not check checksums, so damage can show as any exception at all. */
  private static Failure damageOr(Failure bug, Commit commit) {
    try {
      for (LeafReaderContext leaf : commit.reader.leaves()) {
        leaf.reader().checkIntegrity();
      }
      return bug;
    } catch (CorruptIndexException damage) {
      return Failure.from(damage);
    } catch (IOException | RuntimeException undecided) {
      return bug;
    }
  }
}
