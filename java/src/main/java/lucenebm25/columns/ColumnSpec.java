package lucenebm25.columns;

import java.io.IOException;
import java.util.List;
import lucenebm25.store.SegmentCache;
import org.apache.lucene.index.LeafReader;

/**
 * The Lucene fields that hold a key's values, in the order of their {@link Value.Kind}s. With
 * {@code firstKindOnly}, a document keeps only the values of the first kind that it has: the date,
 * and not the text that spells it.
 */
public record ColumnSpec(List<Source> sources, boolean firstKindOnly) {
  public record Source(Type type, String field) {}

  /** The first three are points, and the next four terms. */
  public enum Type {
    INTEGER,
    FLOAT,
    DATE,
    /** Metadata text, which is indexed as its hash if it is long. */
    TEXT,
    KEYWORD,
    BIGNUM,
    BOOLEAN,
    /** A text at the top of the stored JSON, such as the title. */
    STORED
  }

  /** The column of one segment. It includes deleted documents. */
  public Column in(LeafReader segment) throws IOException {
    return SegmentCache.get(segment, this, Column.class, () -> ColumnReader.read(segment, this));
  }
}
