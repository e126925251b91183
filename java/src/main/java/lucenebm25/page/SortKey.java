package lucenebm25.page;

import lucenebm25.columns.ColumnSpec;
import lucenebm25.columns.Value;

/** One key of a sort: a column, or for null the score. */
public record SortKey(ColumnSpec column, boolean descending) {
  boolean isScore() {
    return column == null;
  }

  /** In both directions numbers come before "n/a", and that before null. */
  int compare(Value one, Value other) {
    if (one == null || other == null) {
      return Boolean.compare(one == null, other == null);
    }
    return descending && one.kind() == other.kind() ? other.compareTo(one) : one.compareTo(other);
  }
}
