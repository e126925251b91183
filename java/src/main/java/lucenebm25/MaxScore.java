package lucenebm25;

import java.util.Arrays;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.FixedBitSet;

/**
 * Turtle and Flood's MaxScore over decoded postings, a window of documents at a time. Common terms
 * whose best scores together cannot reach the top k are only looked up for the other terms'
 * documents. Scores add up in a double and are rounded once, as in Lucene.
 *
 * <p>The loops over postings have no branch that depends on the data, as none could be predicted.
 * One thread at a time may use an instance.
 */
final class MaxScore {
  /** The final score of a document, where that is below or near the plain sum of its terms. */
  interface Rescorer {
    float score(int document);
  }

  private static final int WINDOW = 8192;

  // Adding any score to it, even zero, clears the sign.
  private static final double UNTOUCHED = -0.0;

  // Covers the rounding of sums, so that pruning never drops a tie.
  private static final double SLACK = 1 - 1e-6;

  private final double[] window = new double[WINDOW];
  private final int[] candidates = new int[WINDOW + 1];
  private final double[] sums = new double[WINDOW + 1];
  private final TopK top = new TopK();
  private int count;

  MaxScore() {
    Arrays.fill(window, UNTOUCHED);
  }

  /** {@code filter} and {@code rescorer} may be null. Reorders {@code terms}. */
  TopHits search(
      ScoredPostings[] terms, int k, IdOrder order, FixedBitSet filter, Rescorer rescorer) {
    Arrays.sort(terms);
    double[] weakerCanAdd = new double[terms.length + 1];
    float least = 0;
    int common = 0;
    for (int i = 0; i < terms.length; i++) {
      weakerCanAdd[i + 1] = weakerCanAdd[i] + terms[i].maxScore;
      least = Math.max(least, terms[i].floor(k));
      common += terms[i].bits == null ? 0 : 1;
    }
    top.reset(order, k, filter == null ? least : 0);
    int[] cursors = new int[terms.length];
    for (int essential = 0; ; ) {
      double needed = top.least() * SLACK;
      while (essential < common && weakerCanAdd[essential + 1] < needed) {
        essential++;
      }
      if (!gather(terms, cursors, essential, needed - weakerCanAdd[essential])) {
        return top.finish();
      }
      if (filter != null) {
        keepPassing(filter.getBits());
      }
      for (int i = essential - 1; i >= 0 && count > 0; i--) {
        addCommon(terms[i], needed - weakerCanAdd[i]);
      }
      collect(rescorer);
    }
  }

  /** Takes the next window's candidates from the essential terms, unless they are used up. */
  private boolean gather(ScoredPostings[] terms, int[] cursors, int essential, double enough) {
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
    count = 0;
    if (first == DocIdSetIterator.NO_MORE_DOCS) {
      return false;
    } else if (second - first >= WINDOW) {
      cursors[leader] = takeAlone(terms[leader], cursors[leader], second, enough);
      return true;
    }
    int end = (int) Math.min((long) first + WINDOW, DocIdSetIterator.NO_MORE_DOCS);
    for (int i = essential; i < terms.length; i++) {
      cursors[i] = accumulate(terms[i], cursors[i], end);
    }
    drain(enough);
    return true;
  }

  /** No other essential term has a document before {@code end}, so there is nothing to add up. */
  private int takeAlone(ScoredPostings term, int from, int end, double enough) {
    int[] documents = term.documents;
    float[] scores = term.scores;
    int kept = 0;
    int at = from;
    for (; at < from + 1024 && documents[at] < end; at++) {
      candidates[kept] = documents[at];
      sums[kept] = scores[at];
      kept += reaches(scores[at], enough);
    }
    count = kept;
    return at;
  }

  private int accumulate(ScoredPostings term, int from, int end) {
    int[] documents = term.documents;
    float[] scores = term.scores;
    int touched = count;
    int at = from;
    for (int document; (document = documents[at]) < end; at++) {
      double before = window[document & WINDOW - 1];
      window[document & WINDOW - 1] = before + scores[at];
      candidates[touched] = document;
      touched += (int) (Double.doubleToRawLongBits(before) >>> 63);
    }
    count = touched;
    return at;
  }

  private void drain(double enough) {
    int kept = 0;
    for (int i = 0, touched = count; i < touched; i++) {
      int document = candidates[i];
      double sum = window[document & WINDOW - 1];
      window[document & WINDOW - 1] = UNTOUCHED;
      candidates[kept] = document;
      sums[kept] = sum;
      kept += reaches(sum, enough);
    }
    count = kept;
  }

  private void keepPassing(long[] filter) {
    int kept = 0;
    for (int i = 0, size = count; i < size; i++) {
      int document = candidates[i];
      candidates[kept] = document;
      sums[kept] = sums[i];
      kept += (int) (filter[document >> 6] >>> document & 1);
    }
    count = kept;
  }

  private void addCommon(ScoredPostings term, double enough) {
    int kept = 0;
    for (int i = 0, size = count; i < size; i++) {
      int document = candidates[i];
      double sum = sums[i] + term.commonScoreOf(document);
      candidates[kept] = document;
      sums[kept] = sum;
      kept += reaches(sum, enough);
    }
    count = kept;
  }

  private void collect(Rescorer rescorer) {
    for (int i = 0; i < count; i++) {
      top.add(candidates[i], rescorer == null ? (float) sums[i] : rescorer.score(candidates[i]));
    }
  }

  /** 1 if {@code sum >= enough} and 0 if not, from the sign bit. */
  private static int reaches(double sum, double enough) {
    return (int) (~Double.doubleToRawLongBits(sum - enough) >>> 63);
  }
}
