package lucenebm25.page;

import java.io.IOException;
import java.util.List;
import lucenebm25.columns.Column;
import lucenebm25.store.SegmentCache;
import org.apache.lucene.index.LeafReader;

/** All the documents of a segment in the order of some keys, none of which is the score. */
record SortedDocuments(List<SortKey> keys) {
  int[] in(LeafReader segment) throws IOException {
    return SegmentCache.get(segment, this, int[].class, () -> sort(segment));
  }

  /** A counting sort by each key, starting with the last. */
  private int[] sort(LeafReader segment) throws IOException {
    int[] documents = new int[segment.maxDoc()];
    for (int document = 0; document < documents.length; document++) {
      documents[document] = document;
    }
    for (SortKey key : keys.reversed()) {
      Column column = key.column().in(segment);
      int[] places = column.places(key.descending());
      int[] next = new int[column.size() + 2];
      for (int place : places) {
        next[place + 1]++;
      }
      for (int place = 1; place < next.length; place++) {
        next[place] += next[place - 1];
      }
      int[] sorted = new int[documents.length];
      for (int document : documents) {
        sorted[next[places[document]]++] = document;
      }
      documents = sorted;
    }
    return documents;
  }
}
