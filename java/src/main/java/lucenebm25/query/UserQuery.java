package lucenebm25.query;

import java.util.List;
import lucenebm25.analysis.Text;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;

/** A query as the user gave it, before {@link Plan} makes it Lucene's. */
public sealed interface UserQuery {
  /** The same text for every field. */
  record Words(Text text) implements UserQuery {}

  /** A text for each field of the index, as their analyzers need it prepared differently. */
  record PerField(List<Text> texts) implements UserQuery {}

  record Weighted(List<BytesRef> terms, List<Float> weights) implements UserQuery {}

  /** Query syntax, with its pieces of text in order if Python had to prepare them. */
  record InSyntax(String syntax, List<UserQuery> pieces) implements UserQuery {}

  /** A query of the servers' DSL, which arrives as a tree and is Lucene's already. */
  record Dsl(Query dsl) implements UserQuery {}

  /** Matches every document. */
  record Everything(boolean everything) implements UserQuery {}

  /**
   * What was typed into a search box.
   *
   * @param plain the text that is not among the parts
   * @param words the words of that text, if any may be unfinished or have typos
   * @param parts the phrases and signed words of lenient syntax
   */
  record Typed(UserQuery plain, List<Word> words, List<Part> parts) implements UserQuery {}

  record Word(String written, UserQuery text, int edits, boolean unfinished) {}

  record Part(UserQuery text, boolean phrase, Occur occur) {}
}
