package lucenebm25.words;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import lucenebm25.analysis.Tokens;
import lucenebm25.util.IntList;
import org.apache.lucene.index.Terms;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;
import org.apache.lucene.util.BytesRefHash;

/** Gathers the distinct words of one text field of a new segment. It serves one thread. */
public final class WordRecorder {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long MIX = 0x9e3779b97f4a7c15L;
  private static final int NO_WORD = -1;

  // Counts only rank words. So past the first documents, a spelling that is known to be recorded
  // is counted in just a sample of them, which saves a cache miss for most tokens.
  private static final int FULLY_COUNTED = 2048;
  private static final int SAMPLE = 17;

  private final BytesRefHash entries = new BytesRefHash();
  private final IntList firstDocuments = new IntList();
  private final BytesRefBuilder entry = new BytesRefBuilder();
  private final BytesRef token = new BytesRef();

  // A slot is two longs: the fingerprint of a spelling with
  // its token, and then its count above the number of its entry.
  private long[] slots = new long[2 << 6];
  private int used;
  private Terms terms;

  public void add(int document, Tokens tokens) {
    BytesRef text = tokens.text;
    int sampled = document < FULLY_COUNTED ? 1 : document % SAMPLE == 0 ? SAMPLE : 0;
    for (int at = 0; at < tokens.size; at++) {
      int weight = tokens.isRepeated(at) ? sampled : 1;
      if (weight == 0) {
        continue;
      } else if (text == null) {
        // Ready tokens, and those of a Python tokenizer, are their own words.
        BytesRef word = tokens.term(at, token);
        count(word.bytes, word.offset, word.length, tokens, at, document, weight);
        continue;
      }
      int start = tokens.start(at);
      int end = tokens.end(at);
      // Of the tokens that a word gives (its n-grams, its synonyms), the longest stands for it.
      int longest = at;
      int position = tokens.position(at);
      int role = tokens.role(at);
      while (at + 1 < tokens.size && tokens.start(at + 1) == start && tokens.end(at + 1) == end) {
        int length = tokens.term(longest, token).length;
        longest = tokens.term(++at, token).length > length ? at : longest;
      }
      // Tokens that follow each other within one span were cut from text without spaces.
      boolean isOneWord = start < end && tokens.position(at) == position;
      if (isOneWord
          && (role == Tokens.WORD || role == Tokens.ALIAS)
          && !isHanOrKana(text.bytes[start])) {
        count(text.bytes, start, end - start, tokens, longest, document, weight);
      }
    }
  }

  /** By the first byte of U+3000 to U+9FFF. Such text is indexed as characters and pairs. */
  private static boolean isHanOrKana(byte first) {
    return (first - 0xe3 & 0xff) <= 0xe9 - 0xe3;
  }

  private void count(
      byte[] bytes, int start, int length, Tokens tokens, int at, int document, int weight) {
    long fingerprint = fingerprint(bytes, start, length, tokens.termNumber(at));
    int slot = find(slots, fingerprint);
    if (slots[slot] != 0) {
      slots[slot + 1] += (long) weight << 32;
      return;
    }
    int number = learn(new BytesRef(bytes, start, length), tokens.term(at, token), document);
    slots[slot] = fingerprint;
    slots[slot + 1] = (long) weight << 32 | Integer.toUnsignedLong(number);
    if (++used > slots.length / 4) {
      long[] old = slots;
      slots = new long[2 * old.length];
      for (int from = 0; from < old.length; from += 2) {
        if (old[from] != 0) {
          System.arraycopy(old, from, slots, find(slots, old[from]), 2);
        }
      }
    }
  }

  private int learn(BytesRef written, BytesRef term, int document) {
    boolean isShort = Math.max(written.length, term.length) <= Entry.LONGEST_WORD;
    if (!isShort || !Entry.encode(written, term, entry)) {
      return NO_WORD;
    }
    int number = entries.add(entry.get());
    if (number >= 0) {
      firstDocuments.add(document);
    }
    return number < 0 ? ~number : number;
  }

  /** Never zero. Two of a million spellings share one with a chance of about one in 10^7. */
  private static long fingerprint(byte[] bytes, int start, int length, int term) {
    long hash = ((long) term << 32 | length) * MIX;
    int at = start;
    int end = start + length;
    for (; at + Long.BYTES < end; at += Long.BYTES) {
      hash = mix(hash, (long) LONGS.get(bytes, at));
    }
    if (at < end && at + Long.BYTES <= bytes.length) {
      return mix(hash, (long) LONGS.get(bytes, at) << 8 * (at + Long.BYTES - end)) | 1;
    }
    long last = 0;
    for (; at < end; at++) {
      last = last >>> 8 | (long) bytes[at] << 56;
    }
    return mix(hash, last) | 1;
  }

  private static long mix(long hash, long word) {
    long mixed = hash ^ word;
    return Math.multiplyHigh(mixed, MIX) ^ mixed * MIX;
  }

  private static int find(long[] slots, long fingerprint) {
    int mask = slots.length - 2;
    int slot = (int) (fingerprint >>> 32) & mask;
    while (slots[slot] != fingerprint && slots[slot] != 0) {
      slot = slot + 2 & mask;
    }
    return slot;
  }

  /** The memory that it takes. */
  public long bytes() {
    return 8L * slots.length + entries.ramBytesUsed() + 8L * firstDocuments.size;
  }

  /** The field's terms, for a codec to write. Nothing can be added after this. */
  public Terms terms() {
    if (terms != null) {
      return terms;
    }
    int[] counts = new int[entries.size()];
    for (int slot = 0; slot < slots.length; slot += 2) {
      if (slots[slot] != 0 && (int) slots[slot + 1] != NO_WORD) {
        counts[(int) slots[slot + 1]] += (int) (slots[slot + 1] >>> 32);
      }
    }
    return terms = new RecordedTerms(entries, firstDocuments.items, counts);
  }
}
