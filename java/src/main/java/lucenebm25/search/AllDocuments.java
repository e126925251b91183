package lucenebm25.search;

import java.io.IOException;
import java.util.Arrays;
import lucenebm25.query.Options;
import lucenebm25.query.Plan;
import lucenebm25.query.UserQuery;
import lucenebm25.read.Commit;
import lucenebm25.read.Documents;
import lucenebm25.util.Operation;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.BulkScorer;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.LeafCollector;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.Scorable;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Weight;

/** Every document, in the order of adding. */
public final class AllDocuments {
  private AllDocuments() {}

  /** At most {@code count} ids, from the place {@code start}. */
  public record Ids(Commit index, int start, int count) implements Operation {
    @Override
    public Object run() throws IOException {
      int[] order = index.inOrderOfAdding();
      int end = start + Math.min(count, order.length - start);
      return Documents.ids(index.reader, Arrays.copyOfRange(order, start, end));
    }
  }

  /** A score for each, which is zero if it does not match. */
  public record Scores(Commit index, Options options, UserQuery query) implements Operation {
    @Override
    public Object run() throws IOException {
      Plan plan = new Plan(index, options);
      Query rewritten = plan.searcher.rewrite(plan.filtered(plan.query(query)));
      Weight weight = plan.searcher.createWeight(rewritten, ScoreMode.COMPLETE, 1);
      float[] byNumber = new float[index.reader.maxDoc()];
      for (LeafReaderContext leaf : index.reader.leaves()) {
        BulkScorer scorer = weight.bulkScorer(leaf);
        if (scorer != null) {
          scorer.score(new Into(byNumber, leaf.docBase), null, 0, DocIdSetIterator.NO_MORE_DOCS);
        }
      }
      int[] order = index.inOrderOfAdding();
      float[] scores = new float[order.length];
      for (int place = 0; place < order.length; place++) {
        scores[place] = byNumber[order[place]];
      }
      return scores;
    }
  }

  private static final class Into implements LeafCollector {
    private final float[] scores;
    private final int base;
    private Scorable scorer;

    Into(float[] scores, int base) {
      this.scores = scores;
      this.base = base;
    }

    @Override
    public void setScorer(Scorable current) {
      scorer = current;
    }

    @Override
    public void collect(int document) throws IOException {
      scores[base + document] = scorer.score();
    }
  }
}
