package lucenebm25.analysis;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.TermToBytesRefAttribute;
import org.apache.lucene.util.ArrayUtil;

/**
 * Gives a Lucene analyzer's tokens faster than the analyzer does. It splits the text where the
 * tokenizer is sure to, has Lucene analyze each distinct piece once, and remembers the result.
 *
 * <p>An instance serves one thread at a time, and always the same {@link Tokens}.
 */
final class WordMemo {
  /** Tells which ASCII characters no token holds, and which no token starts or ends with. */
  record Boundaries(byte[] kinds) {
    private static final byte INNER = 1;
    private static final byte SEPARATOR = 2;

    /** The word breaks of Unicode's UAX 29. A keycap emoji can start with # or *. */
    static final Boundaries STANDARD = of(" \t\n\r!$%&()+-/<=>?@[\\]^`{|}~", ".,;:'\"");

    static final Boundaries WHITESPACE = of(" \t\n\r", "");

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

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int KEY_BYTES = 24;
  private static final int LONGEST_PIECE = KEY_BYTES - 1;
  private static final int SLOT = 4;
  private static final int MOST_SLOTS = 1 << 19;
  private static final long DROPPED = 0;

  private final Analyzer analyzer;
  private final byte[] kinds;
  private final byte[] padded = new byte[KEY_BYTES];

  // A slot is three longs with a piece and, in the last byte, its length; then what it became. That
  // is DROPPED for a stop word, one more than the term's number for a single token, and otherwise
  // the complement of a place in `records`. Most words thus cost one cache miss at most.
  private long[] slots = new long[SLOT << 6];
  private int count;

  // The positions that a piece takes and its token count, then each token's term, position, start
  // and end.
  private int[] records = new int[64];
  private int recordsUsed;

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
    int length = end - start;
    byte[] source = text;
    int from = start;
    if (start + KEY_BYTES > text.length) {
      System.arraycopy(text, start, source = padded, from = 0, length);
    }
    long first = word(source, from, length);
    long second = word(source, from + 8, length - 8);
    long third = word(source, from + 16, length - 16) | (long) length << 56;
    int slot = find(slots, first, second, third);
    long result = slots[slot + 3];
    if (slots[slot + 2] == 0) {
      slots[slot + 3] = learn(text, start, end, out);
      occupy(slot, first, second, third);
    } else if (result < 0) {
      replay((int) ~result, start, out);
    } else {
      // Adding a stop word and taking it back is cheaper than a branch that cannot be predicted.
      out.add((int) result - 1, out.nextPosition++, start, end, Tokens.WORD);
      out.size -= (int) (result - 1 >>> 63);
    }
  }

  /** Up to eight bytes, with zeros for those past {@code length}, which may be negative. */
  private static long word(byte[] bytes, int at, int length) {
    int halfShift = 4 * Math.max(0, Math.min(8, length));
    return (long) LONGS.get(bytes, at) & ~(-1L << halfShift << halfShift);
  }

  /** The slot that holds this key, or the empty one where it belongs. */
  private static int find(long[] slots, long first, long second, long third) {
    long hash = (first + 31 * second + 961 * third) * 0x9e3779b97f4a7c15L;
    int mask = slots.length - 1;
    int slot = (int) ((hash ^ hash >>> 29) * 0x9e3779b97f4a7c15L >>> 40) * SLOT & mask;
    while (((slots[slot] ^ first) | (slots[slot + 1] ^ second) | (slots[slot + 2] ^ third)) != 0
        && slots[slot + 2] != 0) {
      slot = slot + SLOT & mask;
    }
    return slot;
  }

  private void replay(int record, int start, Tokens out) {
    int base = out.nextPosition;
    out.nextPosition += records[record];
    for (int at = record + 2, left = records[record + 1]; left > 0; left--, at += 4) {
      int position = base + records[at + 1];
      out.add(records[at], position, start + records[at + 2], start + records[at + 3], Tokens.WORD);
    }
  }

  private long learn(byte[] text, int start, int end, Tokens out) throws IOException {
    int first = out.size;
    int base = out.nextPosition;
    analyze(text, start, end, out);
    if (out.nextPosition == base + 1) {
      if (out.size == first) {
        return DROPPED;
      } else if (out.size == first + 1 && out.start(first) == start && out.end(first) == end) {
        return out.termNumber(first) + 1;
      }
    }
    int record = recordsUsed;
    records = ArrayUtil.grow(records, record + 2 + 4 * (out.size - first));
    records[recordsUsed++] = out.nextPosition - base;
    records[recordsUsed++] = out.size - first;
    for (int token = first; token < out.size; token++) {
      records[recordsUsed++] = out.termNumber(token);
      records[recordsUsed++] = out.position(token) - base;
      records[recordsUsed++] = out.start(token) - start;
      records[recordsUsed++] = out.end(token) - start;
    }
    return ~record;
  }

  private void occupy(int slot, long first, long second, long third) {
    slots[slot] = first;
    slots[slot + 1] = second;
    slots[slot + 2] = third;
    if (++count <= slots.length / SLOT / 8 * 5) {
      return;
    } else if (slots.length == SLOT * MOST_SLOTS) {
      Arrays.fill(slots, 0);
      count = recordsUsed = 0;
      return;
    }
    long[] old = slots;
    slots = new long[2 * old.length];
    for (int at = 0; at < old.length; at += SLOT) {
      if (old[at + 2] != 0) {
        System.arraycopy(old, at, slots, find(slots, old[at], old[at + 1], old[at + 2]), SLOT);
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
