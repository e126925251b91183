package lucenebm25.invert;

import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.util.BytesRef;

/** Doc values that every document has, read from a function. */
public final class DenseValues extends NumericDocValues {
  private final int size;
  private final IntToLongFunction value;
  private int document = -1;

  public DenseValues(int size, IntToLongFunction value) {
    this.size = size;
    this.value = value;
  }

  static BinaryDocValues binary(int size, IntFunction<BytesRef> value) {
    DenseValues documents = new DenseValues(size, null);
    return new BinaryDocValues() {
      @Override
      public BytesRef binaryValue() {
        return value.apply(documents.docID());
      }

      @Override
      public boolean advanceExact(int target) {
        return documents.advanceExact(target);
      }

      @Override
      public int docID() {
        return documents.docID();
      }

      @Override
      public int nextDoc() {
        return documents.nextDoc();
      }

      @Override
      public int advance(int target) {
        return documents.advance(target);
      }

      @Override
      public long cost() {
        return size;
      }
    };
  }

  @Override
  public long longValue() {
    return value.applyAsLong(document);
  }

  @Override
  public boolean advanceExact(int target) {
    document = target;
    return true;
  }

  @Override
  public int docID() {
    return document;
  }

  @Override
  public int nextDoc() {
    return advance(document + 1);
  }

  @Override
  public int advance(int target) {
    return document = target < size ? target : NO_MORE_DOCS;
  }

  @Override
  public long cost() {
    return size;
  }
}
