package lucenebm25.cache;

import java.io.IOException;
import lucenebm25.read.Commit;
import lucenebm25.store.Layout;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;

/** Each document's rank among the ids in UTF-8 order, so that a tie is broken by comparing ints. */
public record IdOrder(int[] rankOfDocument, int[] documentOfRank) {
  /** About what building one takes. */
  public static final long NANOS_PER_DOCUMENT = 150;

  /** Null if the cache has no room for it. */
  public static IdOrder of(Commit commit) throws IOException {
    IdOrder order = (IdOrder) Cache.get(commit, null, IdOrder.class);
    if (order != null) {
      return order;
    }
    synchronized (commit.idOrderLock) {
      order = (IdOrder) Cache.get(commit, null, IdOrder.class);
      long size = 8L * commit.reader.maxDoc();
      if (order == null && Cache.hasRoom(2 * size)) {
        order = read(commit.reader);
        Cache.put(commit, null, IdOrder.class, order, size);
      }
      return order;
    }
  }

  private static IdOrder read(IndexReader reader) throws IOException {
    IdOrder order = new IdOrder(new int[reader.maxDoc()], new int[reader.maxDoc()]);
    TermsEnum ids = MultiTerms.getTerms(reader, Layout.ID).iterator();
    PostingsEnum postings = null;
    for (int rank = 0; ids.next() != null; ) {
      postings = ids.postings(postings, PostingsEnum.NONE);
      while (postings.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
        order.rankOfDocument[postings.docID()] = rank;
        order.documentOfRank[rank++] = postings.docID();
      }
    }
    return order;
  }
}
