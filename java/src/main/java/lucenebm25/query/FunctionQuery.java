package lucenebm25.query;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import lucenebm25.columns.Column;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.FilterScorer;
import org.apache.lucene.search.FilterWeight;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.Weight;

/** A query whose scores are multiplied by functions of the documents' metadata. */
public final class FunctionQuery extends Query {
  private final Query inner;
  private final List<ScoreFunction> functions;

  public FunctionQuery(Query inner, List<ScoreFunction> functions) {
    this.inner = inner;
    this.functions = functions;
  }

  public Query inner() {
    return inner;
  }

  @Override
  public Query rewrite(IndexSearcher searcher) throws IOException {
    Query rewritten = inner.rewrite(searcher);
    return rewritten == inner ? this : new FunctionQuery(rewritten, functions);
  }

  @Override
  public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost)
      throws IOException {
    if (!mode.needsScores()) {
      return inner.createWeight(searcher, mode, boost);
    }
    // A function can lift any match to the top, so none may be skipped.
    return new FilterWeight(this, inner.createWeight(searcher, ScoreMode.COMPLETE, boost)) {
      @Override
      public ScorerSupplier scorerSupplier(LeafReaderContext leaf) throws IOException {
        Scorer scorer = in.scorer(leaf);
        return scorer == null ? null : new DefaultScorerSupplier(multiplied(scorer, leaf));
      }

      @Override
      public Explanation explain(LeafReaderContext leaf, int document) throws IOException {
        Scorer scorer = scorer(leaf);
        Explanation plain = in.explain(leaf, document);
        return scorer != null && scorer.iterator().advance(document) == document
            ? Explanation.match(scorer.score(), "multiplied by " + functions, plain)
            : plain;
      }
    };
  }

  private Scorer multiplied(Scorer scorer, LeafReaderContext leaf) throws IOException {
    Column[] values = new Column[functions.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = functions.get(i).column().in(leaf.reader());
    }
    return new FilterScorer(scorer) {
      @Override
      public float score() throws IOException {
        double product = 1;
        for (int i = 0; i < values.length; i++) {
          product *= functions.get(i).of(values[i], docID());
        }
        // The first limit is the servers' default for max_boost.
        return (float) Math.min(in.score() * Math.min(product, Float.MAX_VALUE), Float.MAX_VALUE);
      }

      @Override
      public float getMaxScore(int upTo) {
        return Float.POSITIVE_INFINITY;
      }
    };
  }

  @Override
  public void visit(QueryVisitor visitor) {
    inner.visit(visitor.getSubVisitor(Occur.MUST, this));
  }

  @Override
  public String toString(String field) {
    return "(" + inner.toString(field) + ") * " + functions;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof FunctionQuery that
        && inner.equals(that.inner)
        && functions.equals(that.functions);
  }

  @Override
  public int hashCode() {
    return Objects.hash(inner, functions);
  }
}
