package lucenebm25.dsl;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import lucenebm25.columns.Column;
import lucenebm25.query.ScoreFunction;
import lucenebm25.util.Failure;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.queries.function.FunctionScoreQuery;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.TwoPhaseIterator;
import org.apache.lucene.search.Weight;

/**
 * The servers' {@code function_score}. Unlike in Lucene's FunctionScoreQuery, a boost goes to the
 * inner query, and a score that is too low is no match.
 */
public final class FunctionScore extends Query {
  /** How the functions' values are joined with each other, and with the query's score. */
  public enum Mode {
    FIRST,
    REPLACE,
    MULTIPLY,
    SUM,
    AVG,
    MIN,
    MAX;

    double join(double earlier, double value) {
      return switch (this) {
        case FIRST -> earlier;
        case REPLACE -> value;
        case MULTIPLY -> earlier * value;
        case SUM, AVG -> earlier + value;
        case MIN -> Math.min(earlier, value);
        case MAX -> Math.max(earlier, value);
      };
    }
  }

  private final Query inner;
  private final List<Query> filters;
  private final Node.Functions given;

  private FunctionScore(Query inner, List<Query> filters, Node.Functions given) {
    this.inner = inner;
    this.filters = filters;
    this.given = given;
  }

  static FunctionScore of(Node.Functions given) {
    List<Query> filters = new ArrayList<>();
    for (Node.Function function : given.functions()) {
      filters.add(
          Nodes.query(function.filter() == null ? new Node.Everything() : function.filter()));
    }
    return new FunctionScore(Nodes.query(given.query()), filters, given);
  }

  /** The query whose scores a function score or a boosting changes; null for any other query. */
  public static Query inside(Query query) {
    if (query instanceof FunctionScoreQuery boosting) {
      return boosting.getWrappedQuery();
    }
    return query instanceof FunctionScore functions ? functions.inner : null;
  }

  @Override
  public Query rewrite(IndexSearcher searcher) throws IOException {
    Query rewritten = inner.rewrite(searcher);
    return rewritten == inner ? this : new FunctionScore(rewritten, filters, given);
  }

  @Override
  public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost)
      throws IOException {
    if (!mode.needsScores() && given.minScore() == null) {
      return inner.createWeight(searcher, mode, boost);
    }
    Weight matching = inner.createWeight(searcher, ScoreMode.COMPLETE, boost);
    List<Weight> passing = new ArrayList<>();
    for (int i = 0; i < filters.size(); i++) {
      Query filter = searcher.rewrite(filters.get(i));
      passing.add(searcher.createWeight(filter, ScoreMode.COMPLETE_NO_SCORES, 1));
    }
    return new Weight(this) {
      @Override
      public ScorerSupplier scorerSupplier(LeafReaderContext leaf) throws IOException {
        Scorer scorer = matching.scorer(leaf);
        return scorer == null
            ? null
            : new DefaultScorerSupplier(new Joining(scorer, leaf, passing));
      }

      @Override
      public Explanation explain(LeafReaderContext leaf, int document) throws IOException {
        Scorer scorer = scorer(leaf);
        return scorer == null || scorer.iterator().advance(document) != document
            ? Explanation.noMatch("no match, or a score below min_score")
            : Explanation.match(scorer.score(), "function score", matching.explain(leaf, document));
      }

      @Override
      public boolean isCacheable(LeafReaderContext leaf) {
        return false;
      }
    };
  }

  private final class Joining extends Scorer {
    private final Scorer scorer;
    private final List<DocIdSetIterator> passing = new ArrayList<>();
    private final List<Column> values = new ArrayList<>();
    private final DocIdSetIterator matches;
    private final TwoPhaseIterator highEnough;

    Joining(Scorer scorer, LeafReaderContext leaf, List<Weight> filters) throws IOException {
      this.scorer = scorer;
      for (int i = 0; i < filters.size(); i++) {
        Scorer filter = filters.get(i).scorer(leaf);
        passing.add(filter == null ? DocIdSetIterator.empty() : filter.iterator());
        ScoreFunction function = given.functions().get(i).value();
        values.add(function == null ? null : function.column().in(leaf.reader()));
      }
      DocIdSetIterator all = scorer.iterator();
      highEnough =
          given.minScore() == null
              ? null
              : new TwoPhaseIterator(all) {
                @Override
                public boolean matches() throws IOException {
                  return score() >= given.minScore();
                }

                @Override
                public float matchCost() {
                  return 1000;
                }
              };
      matches = highEnough == null ? all : TwoPhaseIterator.asDocIdSetIterator(highEnough);
    }

    @Override
    public float score() throws IOException {
      if (values.isEmpty()) {
        return scorer.score();
      }
      Mode mode = given.boostMode();
      double joined = mode.join(scorer.score(), Math.min(value(docID()), given.maxBoost()));
      float score = (float) (mode == Mode.AVG ? joined / 2 : joined);
      if (!(score >= 0)) {
        throw Failure.input("function_score gives a document the invalid score " + score);
      }
      return score;
    }

    /** Of the functions that apply; 1 if none does. */
    private double value(int document) throws IOException {
      Mode mode = given.scoreMode();
      double joined = 1;
      double weights = 0;
      boolean isFirst = true;
      for (int i = 0; i < values.size() && (isFirst || mode != Mode.FIRST); i++) {
        DocIdSetIterator filter = passing.get(i);
        if ((filter.docID() < document ? filter.advance(document) : filter.docID()) == document) {
          Node.Function function = given.functions().get(i);
          double own = function.value() == null ? 1 : function.value().of(values.get(i), document);
          joined = isFirst ? own * function.weight() : mode.join(joined, own * function.weight());
          weights += function.weight();
          isFirst = false;
        }
      }
      if (mode == Mode.SUM || mode == Mode.AVG) {
        return weights == 0 ? 1 : mode == Mode.AVG ? joined / weights : joined;
      }
      return joined;
    }

    @Override
    public int docID() {
      return scorer.docID();
    }

    @Override
    public DocIdSetIterator iterator() {
      return matches;
    }

    @Override
    public TwoPhaseIterator twoPhaseIterator() {
      return highEnough;
    }

    @Override
    public float getMaxScore(int upTo) {
      return Float.MAX_VALUE;
    }
  }

  @Override
  public void visit(QueryVisitor visitor) {
    inner.visit(visitor.getSubVisitor(Occur.MUST, this));
  }

  @Override
  public String toString(String field) {
    return "function_score(" + inner.toString(field) + ")";
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof FunctionScore that
        && inner.equals(that.inner)
        && given.equals(that.given);
  }

  @Override
  public int hashCode() {
    return Objects.hash(inner, given.functions().size());
  }
}
