package lucenebm25.query;

import java.util.List;
import lucenebm25.analysis.Text;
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
}
