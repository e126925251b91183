package lucenebm25.read;

import java.io.IOException;
import java.util.Arrays;
import lucenebm25.store.Layout;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.util.Bits;

/**
 * The order in which documents were added. Threads and merges shuffle whole batches but never the
 * documents within one, so the batch's number is enough, and takes few bits.
 */
final class AddingOrder {
  private AddingOrder() {}

  static int[] of(IndexReader reader) throws IOException {
    long[] order = new long[reader.numDocs()];
    int size = 0;
    for (LeafReaderContext leaf : reader.leaves()) {
      NumericDocValues batches = DocValues.getNumeric(leaf.reader(), Layout.BATCH);
      Bits live = leaf.reader().getLiveDocs();
      for (int document = 0; document < leaf.reader().maxDoc(); document++) {
        if (live == null || live.get(document)) {
          long batch = batches.advanceExact(document) ? batches.longValue() : 0;
          order[size++] = batch << 31 | leaf.docBase + document;
        }
      }
    }
    Arrays.sort(order);
    int[] documents = new int[size];
    for (int i = 0; i < size; i++) {
      documents[i] = (int) order[i] & Integer.MAX_VALUE;
    }
    return documents;
  }
}
