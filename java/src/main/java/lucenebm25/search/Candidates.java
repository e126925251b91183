package lucenebm25.search;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import lucenebm25.cache.FilterBits;
import lucenebm25.query.Filter;
import lucenebm25.read.Commit;
import lucenebm25.read.Documents;
import lucenebm25.store.Layout;
import lucenebm25.util.Operation;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.MultiBits;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;

/** Looks up ids that come from outside, which may name whole documents that were split. */
public record Candidates(Commit index, List<BytesRef> ids, Filter filter) implements Operation {
  /** For each id: itself or its passages, as far as they pass the filter; null if it is unknown. */
  @Override
  public Object run() throws IOException {
    IndexReader reader = index.reader;
    Bits passing = filter == null ? null : FilterBits.of(index, filter);
    List<List<BytesRef>> resolved = new ArrayList<>();
    for (BytesRef id : ids) {
      int own = Documents.find(reader, id);
      List<Integer> found = own >= 0 ? List.of(own) : passages(reader, id);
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
