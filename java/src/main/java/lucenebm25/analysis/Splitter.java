package lucenebm25.analysis;

import java.io.IOException;

/** Makes tokens of UTF-8 text. An instance serves one thread, and always the same Tokens. */
interface Splitter {
  /** Adds the tokens of the bytes from start to end, at the next free positions. */
  void split(byte[] text, int start, int end, Tokens out) throws IOException;
}
