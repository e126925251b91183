package lucenebm25;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.MultiBits;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;

/** Looks up ids that come from outside, which may name whole documents that were split. */
final class Candidates {
  private Candidates() {}

  /** For each id: itself or its passages, as far as they pass the filter; null if it is unknown. */
  static List<List<BytesRef>> resolve(Snapshot snapshot, Message request) throws IOException {
    IndexReader reader = snapshot.reader;
    Bits passing =
        request.has("filter") ? Documents.passing(snapshot, request.bytes("filter")) : null;
    List<List<BytesRef>> resolved = new ArrayList<>();
    for (Object id : request.list("ids")) {
      int own = Documents.find(reader, (BytesRef) id);
      List<Integer> found = own >= 0 ? List.of(own) : passages(reader, (BytesRef) id);
      int[] kept =
          found.stream().mapToInt(n -> n).filter(n -> passing == null || passing.get(n)).toArray();
      resolved.add(found.isEmpty() ? null : Documents.ids(reader, kept));
    }
    return resolved;
  }

  private static List<Integer> passages(IndexReader reader, BytesRef parent) throws IOException {
    List<Integer> found = new ArrayList<>();
    Bits live = MultiBits.getLiveDocs(reader);
    PostingsEnum postings =
        MultiTerms.getTermPostingsEnum(reader, Layout.PARENT, parent, PostingsEnum.NONE);
    while (postings != null && postings.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
      if (live == null || live.get(postings.docID())) {
        found.add(postings.docID());
      }
    }
    return found;
  }
}
