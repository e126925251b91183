package lucenebm25.search;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import lucenebm25.dsl.FunctionScore;
import lucenebm25.query.CompletionsQuery;
import lucenebm25.query.FunctionQuery;
import lucenebm25.query.Options;
import lucenebm25.query.Plan;
import lucenebm25.query.ScoreFunction;
import lucenebm25.query.Scores;
import lucenebm25.query.UserQuery;
import lucenebm25.read.Commit;
import lucenebm25.read.Documents;
import lucenebm25.store.Lengths;
import lucenebm25.util.Failure;
import lucenebm25.util.Operation;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.SynonymQuery;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.BytesRef;

/** Scores given documents, and takes a score apart. */
public final class Explainer {
  // How the descriptions in Lucene's explanations start, and our names for those figures.
  private static final Map<String, String> FIGURES =
      Map.of(
          "freq,", "tf",
          "phraseFreq=", "tf",
          "termFreq=", "tf",
          "idf,", "idf",
          "n,", "n",
          "N,", "N",
          "dl,", "stored_length",
          "avgdl,", "avgdl");

  private final Plan plan;
  private final IndexReader reader;
  private final Query query;
  private final boolean isDsl;

  /** See {@link #scores(List)}. */
  public record Score(Commit index, Options options, UserQuery query, List<BytesRef> ids)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return new Explainer(new Plan(index, options), query).scores(ids);
    }
  }

  /** See {@link #explain}. */
  public record Explain(Commit index, Options options, UserQuery query, BytesRef id)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return new Explainer(new Plan(index, options), query).explain(id);
    }
  }

  private Explainer(Plan plan, UserQuery given) throws IOException {
    this.plan = plan;
    reader = plan.commit.reader;
    query = plan.filtered(plan.query(given));
    isDsl = given instanceof UserQuery.Dsl;
  }

  private int find(BytesRef id) throws IOException {
    int document = Documents.find(reader, id);
    if (document < 0) {
      throw Failure.input("the index has no document '" + id.utf8ToString() + "'");
    }
    return document;
  }

  /** Null for a document that does not match. */
  List<Float> scores(List<BytesRef> ids) throws IOException {
    int[] documents = new int[ids.size()];
    for (int i = 0; i < documents.length; i++) {
      documents[i] = find(ids.get(i));
    }
    return scores(weight(query, 1), documents);
  }

  private Weight weight(Query part, float boost) throws IOException {
    return plan.searcher.createWeight(plan.searcher.rewrite(part), ScoreMode.COMPLETE, boost);
  }

  private List<Float> scores(Weight weight, int... documents) throws IOException {
    Float[] found = new Float[documents.length];
    Scores scores = new Scores(reader, weight);
    for (long entry : Documents.ascending(documents)) {
      found[(int) entry] = scores.of((int) (entry >> 32));
    }
    return Arrays.asList(found);
  }

  /** The score or null, the matching terms, and the factor of each boost. */
  List<Object> explain(BytesRef id) throws IOException {
    int document = find(id);
    List<Object> terms = new ArrayList<>();
    walk(isDsl ? plan.searcher.rewrite(query) : query, 1, 1, document, terms);
    Float score = scores(weight(query, 1), document).get(0);
    List<Double> factors = new ArrayList<>();
    if (score != null && plan.options.boosts() != null) {
      LeafReaderContext leaf = Documents.leafOf(reader, document);
      for (ScoreFunction boost : plan.options.boosts()) {
        factors.add(boost.of(boost.column().in(leaf.reader()), document - leaf.docBase));
      }
    }
    return Arrays.asList(score, terms, factors);
  }

  /** {@code share} is below 1 inside a field that only breaks ties. */
  private void walk(Query part, float boost, float share, int document, List<Object> terms)
      throws IOException {
    Float score = scores(weight(part, boost), document).get(0);
    if (score == null) {
      return;
    } else if (part instanceof FunctionQuery multiplied) {
      walk(multiplied.inner(), boost, share, document, terms);
    } else if (FunctionScore.inside(part) != null) {
      // What the functions add is a row of its own, so that the rows still sum to the score.
      float inner = scores(weight(FunctionScore.inside(part), boost), document).get(0);
      walk(FunctionScore.inside(part), boost, share, document, terms);
      String kind = part instanceof FunctionScore ? "function_score" : "boosting";
      terms.add(Map.of("field", "", "term", kind, "weight", 1, "score", (score - inner) * share));
    } else if (part instanceof BoostQuery boosted) {
      walk(boosted.getQuery(), boost * boosted.getBoost(), share, document, terms);
    } else if (part instanceof BooleanQuery bool) {
      for (BooleanClause clause : bool) {
        if (clause.isScoring()) {
          walk(clause.query(), boost, share, document, terms);
        }
      }
    } else if (part instanceof DisjunctionMaxQuery fields) {
      Query best = null;
      float bestScore = -1;
      for (Query field : fields) {
        Float fieldScore = scores(weight(field, boost), document).get(0);
        if (fieldScore != null && fieldScore > bestScore) {
          best = field;
          bestScore = fieldScore;
        }
      }
      for (Query field : fields) {
        float tie = field == best ? 1 : fields.getTieBreakerMultiplier();
        walk(field, boost, share * tie, document, terms);
      }
    } else {
      Map<String, Object> term = describe(part, boost, document);
      term.put("score", score * share);
      terms.add(term);
    }
  }

  private Map<String, Object> describe(Query part, float boost, int document) throws IOException {
    Map<String, Object> figures = new HashMap<>();
    figures.put("weight", boost);
    if (part instanceof MultiTermQuery expanded) {
      figures.put("field", expanded.getField());
      figures.put("term", expanded.toString(expanded.getField()));
      return figures;
    } else if (part instanceof CompletionsQuery completions) {
      figures.put("field", completions.prefix().field());
      figures.put("term", completions.toString(completions.prefix().field()));
      return figures;
    }
    TreeSet<Term> terms = new TreeSet<>();
    part.visit(QueryVisitor.termCollector(terms));
    if (terms.isEmpty()) {
      figures.put("field", "");
      figures.put("term", part.toString());
      return figures;
    }
    List<String> fields = terms.stream().map(Term::field).distinct().toList();
    LeafReaderContext leaf = Documents.leafOf(reader, document);
    readFigures(weight(part, boost).explain(leaf, document - leaf.docBase), figures);
    figures.put("field", String.join("+", fields));
    figures.put("term", terms.first().text());
    if (part instanceof PhraseQuery phrase && phrase.getTerms().length > 1) {
      figures.put("term", phrase.toString(phrase.getField()));
      figures.remove("n");
    } else if (part instanceof SynonymQuery) {
      figures.put("term", String.join("|", terms.stream().map(Term::text).toList()));
    } else if (part instanceof ConstantScoreQuery) {
      figures.put("term", "has " + terms.first().text());
    }
    if (fields.size() == 1) {
      Lengths.Reader lengths = plan.commit.lengths.reader(leaf, fields.get(0));
      figures.put("length", lengths.of(document - leaf.docBase));
    }
    return figures;
  }

  private static void readFigures(Explanation node, Map<String, Object> figures) {
    FIGURES.forEach(
        (start, name) -> {
          if (node.getDescription().startsWith(start)) {
            figures.putIfAbsent(name, node.getValue());
          }
        });
    for (Explanation detail : node.getDetails()) {
      readFigures(detail, figures);
    }
  }
}
