package lucenebm25.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import lucenebm25.read.Commit;
import lucenebm25.util.Failure;
import lucenebm25.util.Operation;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.CombinedFieldQuery;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.FuzzyQuery;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.MultiPhraseQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.SynonymQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.BytesRef;

/** A query as a tree of dsl/tree.py, from which Python asks a server for the same. */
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
      List<?> weights =
          plan.searched.stream().map(own -> List.of(own.name(), own.weight())).toList();
      return List.of("combined", terms.first().bytes(), weights);
    } else if (query instanceof RequiredWords words) {
      // Inside a function score without functions, lest these terms merge with the scoring ones.
      Query matcher = words.createWeight(plan.searcher, ScoreMode.COMPLETE, 1).getQuery();
      return Arrays.asList("functions", of(matcher), List.of(), "first", "multiply", 1f, null);
    } else if (query instanceof ConstantScoreQuery constant) {
      return List.of("constant", of(constant.getQuery()));
    } else if (query instanceof CompletionsQuery completions) {
      Set<Term> others = new TreeSet<>();
      completions.visit(QueryVisitor.termCollector(others));
      BooleanQuery.Builder any = new BooleanQuery.Builder();
      others.forEach(term -> any.add(new TermQuery(term), BooleanClause.Occur.SHOULD));
      any.add(new PrefixQuery(completions.prefix()), BooleanClause.Occur.SHOULD);
      return List.of("constant", of(any.build()));
    } else if (query instanceof SynonymQuery synonyms) {
      return List.of("synonyms", synonyms.getField(), bytes(synonyms.getTerms()));
    } else if (query instanceof PhraseQuery phrase) {
      List<?> terms = Arrays.stream(phrase.getTerms()).map(term -> List.of(term.bytes())).toList();
      return List.of(
          "phrase", phrase.getField(), terms, boxed(phrase.getPositions()), phrase.getSlop());
    } else if (query instanceof MultiPhraseQuery phrase) {
      Term[][] stacks = phrase.getTermArrays();
      List<?> terms = Arrays.stream(stacks).map(stack -> bytes(List.of(stack))).toList();
      return List.of(
          "phrase", stacks[0][0].field(), terms, boxed(phrase.getPositions()), phrase.getSlop());
    } else if (query instanceof PrefixQuery prefix) {
      return List.of("pattern", prefix.getField(), "prefix", prefix.getPrefix().bytes());
    } else if (query instanceof FuzzyQuery fuzzy) {
      return List.of(
          "fuzzy",
          fuzzy.getField(),
          fuzzy.getTerm().bytes(),
          fuzzy.getMaxEdits(),
          fuzzy.getPrefixLength(),
          FuzzyQuery.defaultMaxExpansions,
          fuzzy.getTranspositions());
    } else if (query instanceof MatchNoDocsQuery) {
      return List.of("nothing");
    } else if (query instanceof MatchAllDocsQuery) {
      return List.of("everything");
    }
    throw Failure.unsupported("a server cannot be asked for " + query);
  }

  private static List<BytesRef> bytes(List<Term> terms) {
    return terms.stream().map(Term::bytes).toList();
  }

  private static List<Integer> boxed(int[] positions) {
    return Arrays.stream(positions).boxed().toList();
  }
}
