package lucenebm25.cache;

import java.io.IOException;
import lucenebm25.query.Filter;
import lucenebm25.read.Commit;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.FixedBitSet;

/** The documents that pass a filter, cached. */
public final class FilterBits {
  private FilterBits() {}

  /** The live documents that pass a filter, or all of them for null. */
  public static FixedBitSet of(Commit commit, Filter filter) throws IOException {
    Object key = filter == null ? "all" : filter.packed();
    Cache cache = Cache.of(commit.reader.getReaderCacheHelper());
    FixedBitSet passing = (FixedBitSet) cache.get(key);
    if (passing != null) {
      return passing;
    }
    passing = new FixedBitSet(commit.reader.maxDoc());
    IndexSearcher searcher = new IndexSearcher(commit.reader);
    Query query = searcher.rewrite(filter == null ? new MatchAllDocsQuery() : filter.query());
    Weight weight = searcher.createWeight(query, ScoreMode.COMPLETE_NO_SCORES, 1);
    for (LeafReaderContext leaf : commit.reader.leaves()) {
      Scorer scorer = weight.scorer(leaf);
      if (scorer != null) {
        FixedBitSet inLeaf = new FixedBitSet(leaf.reader().maxDoc());
        inLeaf.or(scorer.iterator());
        if (leaf.reader().getLiveDocs() != null) {
          leaf.reader().getLiveDocs().applyMask(inLeaf, 0);
        }
        FixedBitSet.orRange(inLeaf, 0, passing, leaf.docBase, inLeaf.length());
      }
    }
    long size = passing.ramBytesUsed() + (filter == null ? 0 : filter.packed().length);
    if (Cache.hasRoom(size)) {
      cache.put(filter == null ? key : BytesRef.deepCopyOf(filter.packed()), passing, size);
    }
    return passing;
  }
}
