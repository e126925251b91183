package lucenebm25.dsl;

import java.util.List;
import lucenebm25.query.ScoreFunction;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.util.BytesRef;

/** A query as plain values. dsl/tree.py says what each kind means. */
public sealed interface Node {
  record Nothing() implements Node {}

  record Everything() implements Node {}

  record Filter(lucenebm25.query.Filter filter) implements Node {}

  record Term(String field, BytesRef term) implements Node {}

  record Synonyms(String field, List<BytesRef> terms) implements Node {}

  record Phrase(
      String field, List<List<BytesRef>> terms, List<Integer> positions, int slop, int expansions)
      implements Node {}

  enum PatternKind {
    PREFIX,
    WILDCARD,
    REGEXP
  }

  record Pattern(String field, PatternKind kind, String pattern, boolean ignoreCase)
      implements Node {}

  /** An open end is null. */
  record Between(String field, BytesRef least, BytesRef most, boolean withLeast, boolean withMost)
      implements Node {}

  record Fuzzy(
      String field,
      BytesRef term,
      int edits,
      int prefixLength,
      int expansions,
      boolean transpositions)
      implements Node {}

  record BoostedTerm(String field, BytesRef term, float boost) {}

  record Blended(List<BoostedTerm> terms, float tieBreaker) implements Node {}

  record WeightedField(String field, float weight) {}

  record Combined(BytesRef term, List<WeightedField> weights) implements Node {}

  record Clause(Occur occur, Node query) {}

  record Bool(List<Clause> clauses, int least) implements Node {}

  record AtLeast(Node query, List<Minimum> rules) implements Node {}

  record Best(List<Node> queries, float tieBreaker) implements Node {}

  record Boost(Node query, float factor) implements Node {}

  record Constant(Node query) implements Node {}

  record Demoted(Node query, Node negative, float factor) implements Node {}

  /** The filter and the value may be null. */
  record Function(Node filter, ScoreFunction value, float weight) {}

  record Functions(
      Node query,
      List<Function> functions,
      FunctionScore.Mode scoreMode,
      FunctionScore.Mode boostMode,
      float maxBoost,
      Float minScore)
      implements Node {}

  record Near(String field, List<Node> spans, List<Integer> gaps, int slop) implements Node {}

  record AnySpan(String field, List<Node> spans) implements Node {}

  /** The flags and any leaf may be null. */
  record Parsed(
      String text, Integer flags, boolean requiresAll, List<Node> leaves, List<Minimum> rules)
      implements Node {}
}
