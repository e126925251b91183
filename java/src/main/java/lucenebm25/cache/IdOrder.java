package lucenebm25.cache;

import java.io.IOException;
import lucenebm25.store.Layout;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;

/** A part's ids in UTF-8 order, with each document's rank, so that comparing ints breaks a tie. */
final class IdOrder {
  /** About what building one takes. */
  static final long NANOS_PER_DOCUMENT = 150;

  private static final int TYPICAL_BYTES = 64;

  final int[] rankOfDocument;
  final int[] documentOfRank;
  private final int[] starts;
  private byte[] bytes = new byte[0];

  private IdOrder(int size) {
    rankOfDocument = new int[size];
    documentOfRank = new int[size];
    starts = new int[size + 1];
  }

  /** Null if the cache has no room for it, or a document has no id. */
  static IdOrder of(Part part) throws IOException {
    Cache cache = part.shared.cache;
    Object order = cache.get(IdOrder.class);
    if (order == null) {
      synchronized (part.shared) {
        order = cache.get(IdOrder.class);
        if (order == null && Cache.hasRoom((long) TYPICAL_BYTES * part.size)) {
          IdOrder read = new IdOrder(part.size);
          order = read.read(part) ? read : Boolean.FALSE;
          cache.put(IdOrder.class, order, 12L * part.size + read.bytes.length);
        }
      }
    }
    return order instanceof IdOrder found ? found : null;
  }

  private boolean read(Part part) throws IOException {
    TermsEnum ids = part.terms(Layout.ID).iterator();
    PostingsEnum postings = null;
    int rank = 0;
    for (BytesRef id; (id = ids.next()) != null; ) {
      postings = ids.postings(postings, PostingsEnum.NONE);
      while (postings.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
        if (rank == part.size || starts[rank] > ArrayUtil.MAX_ARRAY_LENGTH / 2) {
          return false;
        }
        rankOfDocument[postings.docID()] = rank;
        documentOfRank[rank] = postings.docID();
        bytes = ArrayUtil.grow(bytes, starts[rank] + id.length);
        System.arraycopy(id.bytes, id.offset, bytes, starts[rank], id.length);
        starts[rank + 1] = starts[rank++] + id.length;
      }
    }
    return rank == part.size;
  }

  BytesRef id(int document) {
    int rank = rankOfDocument[document];
    return new BytesRef(bytes, starts[rank], starts[rank + 1] - starts[rank]);
  }
}
