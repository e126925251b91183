package lucenebm25.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import lucenebm25.read.Commit;
import lucenebm25.util.Failure;
import lucenebm25.util.Operation;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.CombinedFieldQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.TermQuery;

/** A query as nested lists, [kind, arguments...], from which Python asks a server for the same. */
public final class QueryTree {
  private final Plan plan;

  private QueryTree(Plan plan) {
    this.plan = plan;
  }

  /** A tree for each query. */
  public record OfEach(Commit index, Options options, List<UserQuery> queries)
      implements Operation {
    @Override
    public Object run() throws IOException {
      Plan plan = new Plan(index, options);
      List<Object> trees = new ArrayList<>();
      for (UserQuery query : queries) {
        trees.add(new QueryTree(plan).of(plan.withoutBoosts(query)));
      }
      return trees;
    }
  }

  private List<Object> of(Query query) throws IOException {
    if (query instanceof TermQuery term) {
      return List.of("term", term.getTerm().field(), term.getTerm().bytes());
    } else if (query instanceof BoostQuery boosted) {
      return List.of("boost", of(boosted.getQuery()), boosted.getBoost());
    } else if (query instanceof BooleanQuery bool) {
      List<Object> clauses = new ArrayList<>();
      for (BooleanClause clause : bool) {
        clauses.add(List.of(clause.occur().name().toLowerCase(Locale.ROOT), of(clause.query())));
      }
      return List.of("bool", clauses, bool.getMinimumNumberShouldMatch());
    } else if (query instanceof DisjunctionMaxQuery best) {
      List<Object> parts = new ArrayList<>();
      for (Query part : best) {
        parts.add(of(part));
      }
      return List.of("best", parts, best.getTieBreakerMultiplier());
    } else if (query instanceof CombinedFieldQuery) {
      TreeSet<Term> terms = new TreeSet<>();
      query.visit(QueryVisitor.termCollector(terms));
      return List.of("combined", terms.first().field(), terms.first().bytes());
    } else if (query instanceof RequiredWords words) {
      Query matcher = words.createWeight(plan.searcher, ScoreMode.COMPLETE, 1).getQuery();
      return List.of("required", of(matcher));
    } else if (query instanceof MatchNoDocsQuery) {
      return List.of("bool", List.of(), 0);
    } else if (query instanceof PhraseQuery phrase) {
      List<?> terms = Arrays.stream(phrase.getTerms()).map(Term::bytes).toList();
      List<?> positions = Arrays.stream(phrase.getPositions()).boxed().toList();
      return List.of("phrase", phrase.getField(), terms, positions, phrase.getSlop());
    } else if (query instanceof PrefixQuery prefix) {
      return List.of("prefix", prefix.getField(), prefix.getPrefix().bytes());
    } else if (query instanceof MatchAllDocsQuery) {
      return List.of("all");
    }
    throw Failure.unsupported(
        "a server expands a fuzzy term shard by shard, so it cannot score one as we do");
  }
}
