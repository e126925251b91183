package lucenebm25.invert;

import java.io.IOException;
import lucenebm25.util.IntList;
import org.apache.lucene.index.PointValues;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.NumericUtils;

/** One field's numbers, as LongPoint and DoublePoint encode them: a tree of one leaf. */
public final class BufferedPoints extends PointValues implements PointValues.PointTree {
  private final IntList documents = new IntList();
  private long[] values = new long[8];

  public void add(int document, Number value) {
    values = ArrayUtil.grow(values, documents.size + 1);
    values[documents.size] =
        value instanceof Double real ? NumericUtils.doubleToSortableLong(real) : value.longValue();
    documents.add(document);
  }

  @Override
  public void visitDocValues(IntersectVisitor visitor) throws IOException {
    byte[] packed = new byte[Long.BYTES];
    for (int i = 0; i < documents.size; i++) {
      NumericUtils.longToSortableBytes(values[i], packed, 0);
      visitor.visit(documents.items[i], packed);
    }
  }

  @Override
  public long size() {
    return documents.size;
  }

  @Override
  public PointTree getPointTree() {
    return this;
  }

  @Override
  public int getNumDimensions() {
    return 1;
  }

  @Override
  public int getNumIndexDimensions() {
    return 1;
  }

  @Override
  public int getBytesPerDimension() {
    return Long.BYTES;
  }

  @Override
  public PointTree clone() {
    return this;
  }

  @Override
  public boolean moveToChild() {
    return false;
  }

  @Override
  public boolean moveToSibling() {
    return false;
  }

  @Override
  public boolean moveToParent() {
    return false;
  }

  // A codec needs none of the rest to write the field.

  @Override
  public void visitDocIDs(IntersectVisitor visitor) {
    throw new UnsupportedOperationException();
  }

  @Override
  public byte[] getMinPackedValue() {
    throw new UnsupportedOperationException();
  }

  @Override
  public byte[] getMaxPackedValue() {
    throw new UnsupportedOperationException();
  }

  @Override
  public int getDocCount() {
    throw new UnsupportedOperationException();
  }
}
