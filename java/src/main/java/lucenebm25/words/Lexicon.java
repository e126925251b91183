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

  // By the number of characters in their keys, the entries' numbers and signatures.
  private final int[][] numbers = new int[LONGEST_KEY + 1][0];
  private final long[][] signatures = new long[LONGEST_KEY + 1][0];
  private final int[] sizes = new int[LONGEST_KEY + 1];

  Lexicon(List<LeafReader> segments, String field) throws IOException {
    try (IndexReader all = new MultiReader(segments.toArray(new LeafReader[0]), false)) {
      Terms terms = MultiTerms.getTerms(all, Entry.field(field));
      TermsEnum inOrder = terms == null ? TermsEnum.EMPTY : terms.iterator();
      int[] characters = new int[0];
      for (BytesRef entry; (entry = inOrder.next()) != null; ) {
        int number = entries.append(entry);
        counts = ArrayUtil.grow(counts, number + 1);
        counts[number] = (int) Math.min(Integer.MAX_VALUE, inOrder.totalTermFreq());
        characters = ArrayUtil.grow(characters, entry.length);
        int length = UnicodeUtil.UTF8toUTF32(Entry.key(entry), characters);
        if (length <= LONGEST_KEY) {
          int at = sizes[length]++;
          numbers[length] = ArrayUtil.grow(numbers[length], at + 1);
          signatures[length] = ArrayUtil.grow(signatures[length], at + 1);
          numbers[length][at] = number;
          signatures[length][at] = signature(characters, length);
        }
      }
    }
  }

  /** A bit for each character that occurs, and another if it occurs again. */
  private static long signature(int[] characters, int length) {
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

  void near(int[] key, int mostEdits, Consumer<Words.Word> found) {
    long wanted = signature(key, key.length);
    BytesRefBuilder spare = new BytesRefBuilder();
    int[] characters = new int[4 * LONGEST_KEY];
    int[][] rows = new int[3][LONGEST_KEY + 1];
    int longest = Math.min(LONGEST_KEY, key.length + mostEdits);
    for (int length = Math.max(1, key.length - mostEdits); length <= longest; length++) {
      // An edit takes away at most one character and brings at most one.
      int mostLost = mostEdits - Math.max(0, length - key.length);
      int mostGained = mostEdits - Math.max(0, key.length - length);
      long[] held = signatures[length];
      for (int at = 0, size = sizes[length]; at < size; at++) {
        if (Long.bitCount(wanted & ~held[at]) <= mostLost
            & Long.bitCount(held[at] & ~wanted) <= mostGained) {
          int number = numbers[length][at];
          UnicodeUtil.UTF8toUTF32(Entry.key(entries.get(spare, number)), characters);
          int edits = edits(key, characters, length, mostEdits, rows);
          if (edits <= mostEdits) {
            found.accept(new Words.Word(spare.toBytesRef(), counts[number], edits));
          }
        }
      }
    }
  }

  /** Insertions, deletions, substitutions and swaps of neighbours; or anything above the most. */
  private static int edits(int[] typed, int[] word, int length, int most, int[][] rows) {
    for (int j = 0; j <= length; j++) {
      rows[0][j] = j;
    }
    for (int i = 1; i <= typed.length; i++) {
      int[] row = rows[i % 3];
      int[] above = rows[(i + 2) % 3];
      int[] twoAbove = rows[(i + 1) % 3];
      int least = row[0] = i;
      for (int j = 1; j <= length; j++) {
        int edits = above[j - 1] + (typed[i - 1] == word[j - 1] ? 0 : 1);
        edits = Math.min(edits, Math.min(above[j], row[j - 1]) + 1);
        if (i > 1 && j > 1 && typed[i - 1] == word[j - 2] && typed[i - 2] == word[j - 1]) {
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
