package lucenebm25.dsl;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import lucenebm25.query.Options;
import lucenebm25.query.Plan;
import lucenebm25.query.UserQuery;
import lucenebm25.read.Commit;
import lucenebm25.util.Operation;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;

/** The fields and terms whose statistics enter a query's scores, expansions included. */
public record ScoredTerms(Commit index, Options options, UserQuery query) implements Operation {
  @Override
  public Object run() throws IOException {
    Plan plan = new Plan(index, options);
    Set<Term> terms = new TreeSet<>();
    QueryVisitor collector =
        new QueryVisitor() {
          @Override
          public void consumeTerms(Query leaf, Term... own) {
            terms.addAll(List.of(own));
          }

          @Override
          public QueryVisitor getSubVisitor(Occur occur, Query parent) {
            boolean scores = occur != Occur.MUST_NOT && occur != Occur.FILTER;
            return scores && !(parent instanceof ConstantScoreQuery) ? this : EMPTY_VISITOR;
          }
        };
    // Rewriting adds the expansions, but drops terms that only the server holds.
    Query given = plan.query(query);
    given.visit(collector);
    plan.searcher.rewrite(given).visit(collector);
    return terms.stream().map(term -> List.of(term.field(), term.bytes())).toList();
  }
}
