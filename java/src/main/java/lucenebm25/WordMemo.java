package lucenebm25;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.TermToBytesRefAttribute;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;

/**
 * Gives a Lucene analyzer's tokens faster than the analyzer does. It splits the text where the
 * tokenizer is sure to, has Lucene analyze each distinct piece once, and remembers the result.
 *
 * <p>One thread at a time may use an instance.
 */
final class WordMemo {
  /** Tells which ASCII characters no token holds, and which no token starts or ends with. */
  record Boundaries(byte[] kinds) {
    private static final byte INNER = 1;
    private static final byte SEPARATOR = 2;

    /** The word breaks of Unicode's UAX 29. A keycap emoji can start with # or *. */
    static final Boundaries STANDARD = of(" \t\n\r!$%&()+-/<=>?@[\\]^`{|}~", ".,;:'\"");

    static final Boundaries WHITESPACE = of(" \t\n\r", "");
    static final Boundaries UNKNOWN = of("", "");

    private static Boundaries of(String separators, String inner) {
      byte[] kinds = new byte[256];
      for (char separator : separators.toCharArray()) {
        kinds[separator] = SEPARATOR;
      }
      for (char character : inner.toCharArray()) {
        kinds[character] = INNER;
      }
      return new Boundaries(kinds);
    }
  }

  // Short enough for every length and offset of a record to fit in a byte.
  private static final int LONGEST_PIECE = 40;
  private static final int MOST_SLOTS = 1 << 20;

  private final Analyzer analyzer;
  private final byte[] kinds;

  // A slot is a piece's hash and the start of its record. A record is the piece's length and bytes,
  // the positions it takes and its token count; then each token's position, start, end, length and
  // bytes.
  private long[] slots = new long[1 << 8];
  private byte[] records = new byte[1 << 10];
  private int recordsUsed = 1;
  private int count;

  WordMemo(Analyzer analyzer, Boundaries boundaries) {
    this.analyzer = analyzer;
    this.kinds = boundaries.kinds();
  }

  void cut(byte[] text, int from, int to, Tokens out) throws IOException {
    int at = from;
    while (at < to) {
      if (kinds[text[at] & 0xff] != 0) {
        at++;
        continue;
      }
      int start = at;
      do {
        at++;
      } while (at < to && kinds[text[at] & 0xff] != Boundaries.SEPARATOR);
      if (at - start > LONGEST_PIECE) {
        analyze(text, start, at, out);
        continue;
      }
      int end = at;
      // A Hebrew word may end with an apostrophe, so trim only after ASCII.
      while (kinds[text[end - 1] & 0xff] == Boundaries.INNER && text[end - 2] >= 0) {
        end--;
      }
      piece(text, start, end, out);
    }
  }

  private void piece(byte[] text, int start, int end, Tokens out) throws IOException {
    int hash = 0;
    for (int i = start; i < end; i++) {
      hash = hash * 31 + text[i];
    }
    hash *= 0x9e3779b9;
    int mask = slots.length - 1;
    int slot = hash >>> 12 & mask;
    for (long entry; (entry = slots[slot]) != 0; slot = slot + 1 & mask) {
      int at = (int) entry + 1;
      if ((int) (entry >> 32) == hash
          && Arrays.equals(records, at, at + records[at - 1], text, start, end)) {
        replay(at + end - start, start, out);
        return;
      }
    }
    remember(text, start, end, out, hash, slot);
  }

  private void replay(int record, int start, Tokens out) {
    byte[] bytes = records;
    int base = out.nextPosition;
    out.nextPosition += bytes[record];
    int at = record + 2;
    for (int left = bytes[record + 1]; left > 0; left--) {
      int length = bytes[at + 3] & 0xff;
      int position = base + bytes[at];
      out.add(
          bytes,
          at + 4,
          length,
          position,
          start + bytes[at + 1],
          start + bytes[at + 2],
          Tokens.WORD);
      at += 4 + length;
    }
  }

  private void remember(byte[] text, int start, int end, Tokens out, int hash, int slot)
      throws IOException {
    int first = out.size;
    int base = out.nextPosition;
    analyze(text, start, end, out);
    records = ArrayUtil.grow(records, recordsUsed + 3 + LONGEST_PIECE + 260 * (out.size - first));
    slots[slot] = (long) hash << 32 | recordsUsed;
    put(new BytesRef(text, start, end - start));
    records[recordsUsed++] = (byte) (out.nextPosition - base);
    records[recordsUsed++] = (byte) (out.size - first);
    for (int token = first; token < out.size; token++) {
      records[recordsUsed++] = (byte) (out.position(token) - base);
      records[recordsUsed++] = (byte) (out.start(token) - start);
      records[recordsUsed++] = (byte) (out.end(token) - start);
      put(out.term(token));
    }
    if (++count > slots.length / 2) {
      makeRoom();
    }
  }

  private void put(BytesRef bytes) {
    records[recordsUsed++] = (byte) bytes.length;
    System.arraycopy(bytes.bytes, bytes.offset, records, recordsUsed, bytes.length);
    recordsUsed += bytes.length;
  }

  private void makeRoom() {
    if (slots.length == MOST_SLOTS) {
      Arrays.fill(slots, 0);
      count = 0;
      recordsUsed = 1;
      return;
    }
    long[] old = slots;
    slots = new long[old.length * 4];
    int mask = slots.length - 1;
    for (long entry : old) {
      if (entry != 0) {
        int slot = (int) (entry >>> 44) & mask;
        while (slots[slot] != 0) {
          slot = slot + 1 & mask;
        }
        slots[slot] = entry;
      }
    }
  }

  private void analyze(byte[] text, int start, int end, Tokens out) throws IOException {
    String piece = new String(text, start, end - start, StandardCharsets.UTF_8);
    int[] byteOffsets = piece.length() == end - start ? null : byteOffsets(piece);
    try (TokenStream stream = analyzer.tokenStream("", piece)) {
      TermToBytesRefAttribute term = stream.getAttribute(TermToBytesRefAttribute.class);
      PositionIncrementAttribute step = stream.getAttribute(PositionIncrementAttribute.class);
      OffsetAttribute offsets = stream.getAttribute(OffsetAttribute.class);
      stream.reset();
      while (stream.incrementToken()) {
        out.nextPosition += step.getPositionIncrement();
        int from = byteOffsets == null ? offsets.startOffset() : byteOffsets[offsets.startOffset()];
        int to = byteOffsets == null ? offsets.endOffset() : byteOffsets[offsets.endOffset()];
        out.add(term.getBytesRef(), out.nextPosition - 1, start + from, start + to, Tokens.WORD);
      }
      stream.end();
      out.nextPosition += step.getPositionIncrement();
    }
  }

  private static int[] byteOffsets(String text) {
    int[] offsets = new int[text.length() + 1];
    for (int i = 0; i < text.length(); i++) {
      char unit = text.charAt(i);
      int size = unit < 0x80 ? 1 : unit < 0x800 || Character.isSurrogate(unit) ? 2 : 3;
      offsets[i + 1] = offsets[i] + size;
    }
    return offsets;
  }
}
