package lucenebm25.words;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.MultiReader;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefArray;
import org.apache.lucene.util.BytesRefBuilder;
import org.apache.lucene.util.Counter;
import org.apache.lucene.util.StringHelper;
import org.apache.lucene.util.UnicodeUtil;

/**
 * The words of one field of some segments, in memory and in the order of their keys.
 *
 * <p>Typos are found by a scan, in which a signature of its letters rules out nearly every word.
 * That takes less time than building Lucene's Levenshtein automaton for two edits.
 */
final class Lexicon {
  private static final int LONGEST_KEY = Entry.LONGEST_WORD;

  private final BytesRefArray entries = new BytesRefArray(Counter.newCounter());
  private int[] counts = new int[0];

  // By the length of their keys: the entries' numbers, their signatures, and their keys end to end.
  private final int[][] numbers = new int[LONGEST_KEY + 1][0];
  private final long[][] signatures = new long[LONGEST_KEY + 1][0];
  private final char[][] keys = new char[LONGEST_KEY + 1][0];
  private final int[] sizes = new int[LONGEST_KEY + 1];

  Lexicon(List<LeafReader> segments, String field) throws IOException {
    try (IndexReader all = new MultiReader(segments.toArray(new LeafReader[0]), false)) {
      Terms terms = MultiTerms.getTerms(all, Entry.field(field));
      TermsEnum inOrder = terms == null ? TermsEnum.EMPTY : terms.iterator();
      char[] characters = new char[0];
      for (BytesRef entry; (entry = inOrder.next()) != null; ) {
        int number = entries.append(entry);
        counts = ArrayUtil.grow(counts, number + 1);
        counts[number] = (int) Math.min(Integer.MAX_VALUE, inOrder.totalTermFreq());
        characters = ArrayUtil.grow(characters, entry.length);
        int length = UnicodeUtil.UTF8toUTF16(Entry.key(entry), characters);
        if (length <= LONGEST_KEY) {
          int at = sizes[length]++;
          numbers[length] = ArrayUtil.grow(numbers[length], at + 1);
          signatures[length] = ArrayUtil.grow(signatures[length], at + 1);
          keys[length] = ArrayUtil.grow(keys[length], (at + 1) * length);
          System.arraycopy(characters, 0, keys[length], at * length, length);
          numbers[length][at] = number;
          signatures[length][at] = signature(characters, length);
        }
      }
    }
  }

  /** A bit for each character that occurs, and another if it occurs again. */
  private static long signature(char[] characters, int length) {
    long signature = 0;
    for (int i = 0; i < length; i++) {
      long bit = 1L << (characters[i] & 31);
      signature |= (signature & bit) << 32 | bit;
    }
    return signature;
  }

  void completions(BytesRef prefix, Consumer<Words.Word> found) {
    BytesRefBuilder spare = new BytesRefBuilder();
    int low = 0;
    for (int high = entries.size(); low < high; ) {
      int middle = low + high >>> 1;
      if (entries.get(spare, middle).compareTo(prefix) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    for (int number = low; number < entries.size(); number++) {
      if (!StringHelper.startsWith(entries.get(spare, number), prefix)) {
        return;
      }
      found.accept(new Words.Word(spare.toBytesRef(), counts[number], 0));
    }
  }

  void near(char[] key, int mostEdits, Consumer<Words.Word> found) {
    long wanted = signature(key, key.length);
    BytesRefBuilder spare = new BytesRefBuilder();
    int[][] rows = new int[3][LONGEST_KEY + 1];
    int longest = Math.min(LONGEST_KEY, key.length + mostEdits);
    for (int length = Math.max(1, key.length - mostEdits); length <= longest; length++) {
      // An edit takes away at most one character and brings at most one.
      int mostLost = mostEdits - Math.max(0, length - key.length);
      int mostGained = mostEdits - Math.max(0, key.length - length);
      long[] held = signatures[length];
      int size = sizes[length];
      for (int at = 0; (at = next(held, at, size, wanted, mostLost, mostGained)) < size; at++) {
        int edits = edits(key, keys[length], at * length, length, mostEdits, rows);
        if (edits <= mostEdits) {
          int number = numbers[length][at];
          entries.get(spare, number);
          found.accept(new Words.Word(spare.toBytesRef(), counts[number], edits));
        }
      }
    }
  }

  private static int next(long[] held, int from, int size, long wanted, int lost, int gained) {
    for (int at = from; at < size; at++) {
      // One branch, which is rarely taken.
      if ((lost - Long.bitCount(wanted & ~held[at]) | gained - Long.bitCount(held[at] & ~wanted))
          >= 0) {
        return at;
      }
    }
    return size;
  }

  /** Insertions, deletions, substitutions and swaps of neighbours; or anything above the most. */
  private static int edits(
      char[] typed, char[] words, int start, int length, int most, int[][] rows) {
    for (int j = 0; j <= length; j++) {
      rows[0][j] = j;
    }
    for (int i = 1; i <= typed.length; i++) {
      int[] row = rows[i % 3];
      int[] above = rows[(i + 2) % 3];
      int[] twoAbove = rows[(i + 1) % 3];
      int least = row[0] = i;
      for (int j = 1; j <= length; j++) {
        int edits = above[j - 1] + (typed[i - 1] == words[start + j - 1] ? 0 : 1);
        edits = Math.min(edits, Math.min(above[j], row[j - 1]) + 1);
        if (i > 1
            && j > 1
            && typed[i - 1] == words[start + j - 2]
            && typed[i - 2] == words[start + j - 1]) {
          edits = Math.min(edits, twoAbove[j - 2] + 1);
        }
        least = Math.min(least, row[j] = edits);
      }
      if (least > most) {
        return least;
      }
    }
    return rows[typed.length % 3][length];
  }
}
