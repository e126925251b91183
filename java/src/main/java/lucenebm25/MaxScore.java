package lucenebm25;

import java.util.Arrays;
import java.util.Comparator;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.FixedBitSet;

/**
 * Turtle and Flood's MaxScore over decoded postings, a window of documents at a time. Terms whose
 * best scores together cannot reach the top k are only looked up for the other terms' documents.
 * Scores add up in a double and are rounded once, as in Lucene.
 *
 * <p>One thread at a time may use an instance.
 */
final class MaxScore {
  /** The final score of a document, where that is below or near the plain sum of its terms. */
  interface Rescorer {
    float score(int document);
  }

  private static final int WINDOW = 8192;

  // Covers the rounding of sums, so that pruning never drops a tie.
  private static final double SLACK = 1 - 1e-6;

  private static final Comparator<ScoredPostings> WEAKEST_FIRST =
      new Comparator<>() {
        @Override
        public int compare(ScoredPostings one, ScoredPostings other) {
          return Float.compare(one.maxScore, other.maxScore);
        }
      };

  private final double[] window = new double[WINDOW];
  private final long[] touched = new long[WINDOW / 64];
  private final int[] candidates = new int[WINDOW + 1];
  private final double[] sums = new double[WINDOW + 1];
  private final TopK top = new TopK();

  /** {@code filter} and {@code rescorer} may be null. Reorders {@code terms}. */
  TopHits search(
      ScoredPostings[] terms, int k, IdOrder order, FixedBitSet filter, Rescorer rescorer) {
    Arrays.sort(terms, WEAKEST_FIRST);
    double[] weakerCanAdd = new double[terms.length + 1];
    float least = 0;
    for (int i = 0; i < terms.length; i++) {
      weakerCanAdd[i + 1] = weakerCanAdd[i] + terms[i].maxScore;
      least = Math.max(least, terms[i].floor(k));
    }
    top.reset(order, k, filter == null ? least : 0);
    int[] cursors = new int[terms.length];
    for (int essential = 0; ; ) {
      double needed = top.least() * SLACK;
      while (essential < terms.length && weakerCanAdd[essential + 1] < needed) {
        essential++;
      }
      int count = gather(terms, cursors, essential, needed - weakerCanAdd[essential]);
      if (count < 0) {
        return top.finish();
      }
      if (filter != null) {
        count = keepPassing(filter.getBits(), count);
      }
      for (int i = essential - 1; i >= 0 && count > 0; i--) {
        double enough = needed - weakerCanAdd[i];
        count =
            terms[i].bits == null
                ? addRare(terms[i], cursors, i, count, enough)
                : addCommon(terms[i], count, enough);
      }
      collect(count, rescorer);
    }
  }

  /** Takes the next window's candidates from the essential terms; -1 when they are used up. */
  private int gather(ScoredPostings[] terms, int[] cursors, int essential, double enough) {
    int first = DocIdSetIterator.NO_MORE_DOCS;
    int second = DocIdSetIterator.NO_MORE_DOCS;
    int leader = 0;
    for (int i = essential; i < terms.length; i++) {
      int document = terms[i].documents[cursors[i]];
      second = Math.min(second, Math.max(first, document));
      if (document < first) {
        first = document;
        leader = i;
      }
    }
    if (first == DocIdSetIterator.NO_MORE_DOCS) {
      return -1;
    } else if (second - first >= WINDOW) {
      return takeAlone(terms[leader], cursors, leader, second, enough);
    }
    int end = (int) Math.min((long) first + WINDOW, DocIdSetIterator.NO_MORE_DOCS);
    for (int i = essential; i < terms.length; i++) {
      cursors[i] = accumulate(terms[i], cursors[i], first, end);
    }
    return drain(first, enough);
  }

  /** No other essential term has a document before {@code end}, so there is nothing to add up. */
  private int takeAlone(ScoredPostings term, int[] cursors, int which, int end, double enough) {
    int[] documents = term.documents;
    float[] scores = term.scores;
    int count = 0;
    int at = cursors[which];
    for (int stop = at + 1024; at < stop && documents[at] < end; at++) {
      candidates[count] = documents[at];
      sums[count] = scores[at];
      count += reaches(scores[at], enough);
    }
    cursors[which] = at;
    return count;
  }

  private int accumulate(ScoredPostings term, int from, int base, int end) {
    int[] documents = term.documents;
    float[] scores = term.scores;
    int at = from;
    for (; documents[at] < end; at++) {
      int slot = documents[at] - base;
      window[slot] += scores[at];
      touched[slot >> 6] |= 1L << slot;
    }
    return at;
  }

  private int drain(int base, double enough) {
    int count = 0;
    for (int word = 0; word < touched.length; word++) {
      for (long bits = touched[word]; bits != 0; bits &= bits - 1) {
        int slot = word << 6 | Long.numberOfTrailingZeros(bits);
        double sum = window[slot];
        window[slot] = 0;
        candidates[count] = base + slot;
        sums[count] = sum;
        count += reaches(sum, enough);
      }
      touched[word] = 0;
    }
    return count;
  }

  private int keepPassing(long[] filter, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int document = candidates[i];
      candidates[kept] = document;
      sums[kept] = sums[i];
      kept += (int) (filter[document >> 6] >>> document & 1);
    }
    return kept;
  }

  private int addCommon(ScoredPostings term, int count, double enough) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int document = candidates[i];
      double sum = sums[i] + term.scoreOf(document);
      candidates[kept] = document;
      sums[kept] = sum;
      kept += reaches(sum, enough);
    }
    return kept;
  }

  private int addRare(ScoredPostings term, int[] cursors, int which, int count, double enough) {
    int[] documents = term.documents;
    int at = cursors[which];
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int document = candidates[i];
      while (at + 16 < term.size && documents[at + 16] < document) {
        at += 16;
      }
      while (documents[at] < document) {
        at++;
      }
      double sum = documents[at] == document ? sums[i] + term.scores[at] : sums[i];
      candidates[kept] = document;
      sums[kept] = sum;
      kept += reaches(sum, enough);
    }
    cursors[which] = at;
    return kept;
  }

  private void collect(int count, Rescorer rescorer) {
    for (int i = 0; i < count; i++) {
      top.add(candidates[i], rescorer == null ? (float) sums[i] : rescorer.score(candidates[i]));
    }
  }

  /** 1 if {@code sum >= enough} and 0 if not, from the sign bit rather than by a branch. */
  private static int reaches(double sum, double enough) {
    return (int) (~Double.doubleToRawLongBits(sum - enough) >>> 63);
  }
}
