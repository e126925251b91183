package lucenebm25.analysis;

import java.util.Arrays;
import org.apache.lucene.util.BytesRef;

/** Collects a run of CJK characters, and adds each with the pair that starts there. */
final class CjkGrams {
  private static final int CODE_BITS = 18; // the ideographs end with the fourth plane
  private static final int NUMBER_BITS = 64 - 2 * CODE_BITS;
  private static final int MOST_RECENT = 1 << 20;

  private final BytesRef term = new BytesRef(8);
  private int[] starts = new int[64];
  private int[] codes = new int[64];
  private int count;

  // Recent characters and pairs, which spares hashing their bytes. An entry is two code points and
  // a term's number; a newcomer takes the place of whatever was there.
  private long[] recent = new long[64];
  private int misses;

  void clear() {
    count = 0;
  }

  void append(int code, int start) {
    if (count + 3 > starts.length) {
      starts = Arrays.copyOf(starts, 2 * starts.length);
      codes = Arrays.copyOf(codes, 2 * codes.length);
    }
    codes[count] = code;
    starts[count++] = start;
  }

  /** A character's span reaches to the next one, and the last one's to {@code end}. */
  void addTo(Tokens out, int end) {
    starts[count] = end;
    for (int at = 0; at < count; at++) {
      int position = out.nextPosition++;
      out.add(number(codes[at], 0, out), position, starts[at], starts[at + 1], Tokens.CHARACTER);
      if (at + 1 < count) {
        int pair = number(codes[at], codes[at + 1], out);
        out.add(pair, position, starts[at], starts[at + 2], Tokens.NEXT_PAIR);
      }
    }
  }

  private int number(int first, int second, Tokens out) {
    long key = (long) first << CODE_BITS | second;
    long entry = recent[slot(key)];
    return entry >>> NUMBER_BITS == key
        ? (int) entry & (1 << NUMBER_BITS) - 1
        : remember(key, Tokens.number(term(first, second), out.dictionary));
  }

  private BytesRef term(int first, int second) {
    term.length = 0;
    encode(first);
    if (second != 0) {
      encode(second);
    }
    return term;
  }

  /** UTF-8 has three or four bytes for each of these characters. */
  private void encode(int code) {
    if (code > 0xffff) {
      term.bytes[term.length++] = (byte) (0xf0 | code >> 18);
      term.bytes[term.length++] = (byte) (0x80 | code >> 12 & 0x3f);
    } else {
      term.bytes[term.length++] = (byte) (0xe0 | code >> 12);
    }
    term.bytes[term.length++] = (byte) (0x80 | code >> 6 & 0x3f);
    term.bytes[term.length++] = (byte) (0x80 | code & 0x3f);
  }

  private int slot(long key) {
    return (int) (key * 0x9e3779b97f4a7c15L >>> 40) & recent.length - 1;
  }

  private int remember(long key, int number) {
    if (recent.length < MOST_RECENT && ++misses > recent.length / 4) {
      recent = new long[4 * recent.length];
    }
    recent[slot(key)] = key << NUMBER_BITS | number;
    return number;
  }
}
