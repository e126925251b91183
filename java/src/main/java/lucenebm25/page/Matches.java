package lucenebm25.page;

import java.io.IOException;
import lucenebm25.cache.FilterBits;
import lucenebm25.query.Plan;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.FixedBitSet;

/** All the matches of a query as bits, without their scores. */
final class Matches {
  private Matches() {}

  /** The live documents that match and pass the plan's filter. The caller may change the bits. */
  static FixedBitSet of(Plan plan, Query query) throws IOException {
    FixedBitSet matches = new FixedBitSet(plan.commit.reader.maxDoc());
    Weight weight =
        plan.searcher.createWeight(plan.searcher.rewrite(query), ScoreMode.COMPLETE_NO_SCORES, 1);
    for (LeafReaderContext leaf : plan.commit.reader.leaves()) {
      Scorer scorer = weight.scorer(leaf);
      if (scorer != null) {
        DocIdSetIterator documents = scorer.iterator();
        documents.nextDoc();
        documents.intoBitSet(leaf.reader().maxDoc(), matches, -leaf.docBase);
      }
    }
    matches.and(FilterBits.of(plan.commit, plan.options.filter()));
    return matches;
  }

  /** The bits of 64 of a segment's documents, starting with its document {@code 64 * word}. */
  static long word(FixedBitSet matches, LeafReaderContext leaf, int word) {
    long[] all = matches.getBits();
    int at = (leaf.docBase >> 6) + word;
    int shift = leaf.docBase & 63;
    long bits = all[at] >>> shift;
    if (shift > 0 && at + 1 < all.length) {
      bits |= all[at + 1] << -shift;
    }
    int left = leaf.reader().maxDoc() - (word << 6);
    return left < 64 ? bits & (1L << left) - 1 : bits;
  }
}
