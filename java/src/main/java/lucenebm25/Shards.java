package lucenebm25;

import java.io.IOException;

/** Writes shards in a server's layout. */
final class Shards {
  private Shards() {}

  static Object call(String op, Message request) throws IOException {
    throw new IOException("unknown operation " + op + " for " + request);
  }
}
