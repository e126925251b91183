package lucenebm25.cache;

import java.util.Arrays;
import lucenebm25.util.IntList;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.FixedBitSet;

/**
 * Turtle and Flood's MaxScore over decoded postings: a document is dropped once its remaining terms
 * cannot lift it into the top k. Scores add up in a double and are rounded once, as in Lucene.
 *
 * <p>The loops over postings avoid branches that depend on the data, as none could be predicted.
 * One thread at a time may use an instance.
 */
final class MaxScore {
  /** The final score of a document, where that is below or near the plain sum of its terms. */
  interface Rescorer {
    float score(int document);
  }

  private static final int FEW_TERMS = 6;
  private static final int LOOKUP_COST = 4;
  private static final int BLOCK = 256;
  private static final int WINDOW = 8192;

  // The first windows are small, so that the score to beat rises early.
  private static final int FIRST_WINDOW = 512;

  // The terms that are only looked up could add up to all that is needed. Below that, more postings
  // are added up, and far fewer documents are left to look up.
  private static final double LOOKED_UP_SHARE = 0.7;

  // Adding any score to it, even zero, clears the sign.
  private static final double UNTOUCHED = -0.0;

  // Covers the rounding of sums, so that pruning never drops a tie.
  static final double SLACK = 1 - 1e-6;

  private final double[] window = new double[WINDOW];
  private final int[] candidates = new int[WINDOW + 1];
  private final double[] sums = new double[WINDOW + 1];
  final TopK top = new TopK();
  private final IntList seenDocuments = new IntList();
  private long[] seen = new long[0];
  private int count;
  private FixedBitSet filter;
  private Rescorer rescorer;

  MaxScore() {
    Arrays.fill(window, UNTOUCHED);
  }

  /**
   * Offers a part's documents to {@link #top}. Reorders {@code terms}.
   *
   * @param passing null if all documents pass
   * @param isNarrow whether so few may pass that it pays to count them
   * @param exact null if the score is the plain sum
   */
  void search(
      ScoredPostings[] terms, int maxDoc, FixedBitSet passing, boolean isNarrow, Rescorer exact) {
    filter = passing;
    rescorer = exact;
    Arrays.sort(terms);
    double[] weakerCanAdd = new double[terms.length + 1];
    long postings = 0;
    for (int i = 0; i < terms.length; i++) {
      weakerCanAdd[i + 1] = weakerCanAdd[i] + terms[i].maxScore;
      postings += terms[i].size;
    }
    if (seen.length <= maxDoc >> 6) {
      seen = new long[(maxDoc >> 6) + 1];
    }
    if (isNarrow
        && postings > maxDoc / 64
        && passing.cardinality(0, maxDoc) < postings / (LOOKUP_COST * terms.length)) {
      eachPassing(terms, maxDoc, weakerCanAdd);
    } else if (terms.length <= FEW_TERMS) {
      strongestFirst(terms, weakerCanAdd);
    } else {
      windowByWindow(terms, weakerCanAdd);
    }
    for (; seenDocuments.size > 0; seenDocuments.size--) {
      seen[seenDocuments.items[seenDocuments.size - 1] >> 6] = 0;
    }
    filter = null;
    rescorer = null;
  }

  /** When few documents pass, looking each up in every term is cheaper than reading postings. */
  private void eachPassing(ScoredPostings[] terms, int maxDoc, double[] weakerCanAdd) {
    int[] cursors = new int[terms.length];
    long[] words = filter.getBits();
    for (int word = 0; word <= maxDoc - 1 >> 6; ) {
      for (count = 0; count < BLOCK && word <= maxDoc - 1 >> 6; word++) {
        for (long left = words[word]; left != 0; left &= left - 1) {
          candidates[count] = word << 6 | Long.numberOfTrailingZeros(left);
          sums[count] = 0;
          count += candidates[count] < maxDoc ? 1 : 0;
        }
      }
      addWeaker(terms, terms.length, cursors, weakerCanAdd);
      keepMatching(terms);
      collect();
    }
  }

  /** A sum of zero is a match only if the document holds a term, as a score can be zero too. */
  private void keepMatching(ScoredPostings[] terms) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      boolean matches = sums[i] > 0;
      for (int term = 0; !matches && term < terms.length; term++) {
        matches = terms[term].holds(candidates[i]);
      }
      candidates[kept] = candidates[i];
      sums[kept] = sums[i];
      kept += matches ? 1 : 0;
    }
    count = kept;
  }

  /**
   * Each term's documents in turn, looked up in the weaker terms only: one that holds a stronger
   * term has had its turn. The best documents come early, and the weakest terms are never read.
   */
  private void strongestFirst(ScoredPostings[] terms, double[] weakerCanAdd) {
    int[] cursors = new int[terms.length];
    for (int i = terms.length - 1; i >= 0; i--) {
      Arrays.fill(cursors, 0);
      for (int at = 0; at < terms[i].size && weakerCanAdd[i + 1] >= needed(); at += BLOCK) {
        take(terms[i], at, Math.min(at + BLOCK, terms[i].size), needed() - weakerCanAdd[i]);
        complete(terms, i, cursors, weakerCanAdd);
      }
    }
  }

  /** With many terms, adding up the essential ones' postings is cheaper than looking them up. */
  private void windowByWindow(ScoredPostings[] terms, double[] weakerCanAdd) {
    int[] cursors = new int[terms.length];
    for (int essential = 0, size = FIRST_WINDOW; ; size = Math.min(4 * size, WINDOW)) {
      while (essential < terms.length && weakerCanAdd[essential + 1] < LOOKED_UP_SHARE * needed()) {
        essential++;
      }
      int first = DocIdSetIterator.NO_MORE_DOCS;
      for (int i = essential; i < terms.length; i++) {
        first = Math.min(first, terms[i].documents[cursors[i]]);
      }
      if (first == DocIdSetIterator.NO_MORE_DOCS) {
        return;
      }
      int end = (int) Math.min((long) first + size, DocIdSetIterator.NO_MORE_DOCS);
      count = 0;
      for (int i = essential; i < terms.length; i++) {
        cursors[i] = accumulate(terms[i], cursors[i], end);
      }
      drain(needed() - weakerCanAdd[essential]);
      complete(terms, essential, null, weakerCanAdd);
    }
  }

  private double needed() {
    return top.least() * SLACK;
  }

  /** Adds the weakest terms to the candidates, which ascend if there are cursors, and collects. */
  private void complete(ScoredPostings[] terms, int weaker, int[] cursors, double[] weakerCanAdd) {
    if (filter != null) {
      keepPassing(filter.getBits());
    }
    addWeaker(terms, weaker, cursors, weakerCanAdd);
    collect();
  }

  private void addWeaker(ScoredPostings[] terms, int weaker, int[] cursors, double[] weakerCanAdd) {
    for (int i = weaker - 1; i >= 0 && count > 0; i--) {
      if (terms[i].common != null) {
        addCommon(terms[i], needed() - weakerCanAdd[i]);
      } else if (cursors != null) {
        cursors[i] = addRare(terms[i], cursors[i], needed() - weakerCanAdd[i]);
      } else {
        addBySearch(terms[i]);
      }
    }
  }

  private void take(ScoredPostings term, int from, int to, double enough) {
    int[] documents = term.documents;
    float[] scores = term.scores;
    char[] codes = term.codes;
    int kept = 0;
    for (int at = from; at < to; at++) {
      candidates[kept] = documents[at];
      double score = scores[codes[at]];
      sums[kept] = score;
      kept += reaches(score, enough);
    }
    count = kept;
  }

  private int accumulate(ScoredPostings term, int from, int end) {
    int[] documents = term.documents;
    float[] scores = term.scores;
    char[] codes = term.codes;
    int touched = count;
    int at = from;
    for (int document; (document = documents[at]) < end; at++) {
      double before = window[document & WINDOW - 1];
      window[document & WINDOW - 1] = before + scores[codes[at]];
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

  private int addRare(ScoredPostings term, int from, double enough) {
    int[] documents = term.documents;
    int at = from;
    int kept = 0;
    for (int i = 0, size = count; i < size; i++) {
      int document = candidates[i];
      while (documents[at] < document) {
        at++;
      }
      double sum = documents[at] == document ? sums[i] + term.scores[term.codes[at]] : sums[i];
      candidates[kept] = document;
      sums[kept] = sum;
      kept += reaches(sum, enough);
    }
    count = kept;
    return at;
  }

  private void addBySearch(ScoredPostings term) {
    for (int i = 0; i < count; i++) {
      sums[i] += term.scoreOf(candidates[i]);
    }
  }

  private void collect() {
    double needed = needed();
    for (int i = 0; i < count; i++) {
      if (sums[i] >= needed) {
        collect(candidates[i], sums[i]);
        needed = needed();
      }
    }
  }

  private void collect(int document, double sum) {
    if ((seen[document >> 6] >>> document & 1) == 0) {
      seen[document >> 6] |= 1L << document;
      seenDocuments.add(document);
      top.add(document, rescorer == null ? (float) sum : rescorer.score(document));
    }
  }

  /** 1 if {@code sum >= enough} and 0 if not, from the sign bit. */
  private static int reaches(double sum, double enough) {
    return (int) (~Double.doubleToRawLongBits(sum - enough) >>> 63);
  }
}
