package lucenebm25.store;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.FixedBitSet;

/** The exact lengths of a commit's fields, which Lucene's norms only approximate. */
public final class Lengths {
  /** Reads one segment, in ascending order of document. */
  public interface Reader {
    long of(int document) throws IOException;
  }

  private final Map<List<Object>, int[]> counted = new HashMap<>();
  private final Map<List<String>, Integer> documentCounts = new HashMap<>();

  public Reader reader(LeafReaderContext leaf, String field) throws IOException {
    NumericDocValues stored = leaf.reader().getNumericDocValues(Layout.lengthField(field));
    if (stored != null) {
      return document -> stored.advanceExact(document) ? stored.longValue() : 0;
    }
    int[] lengths = countFromPostings(leaf, field);
    return document -> lengths[document];
  }

  /** An index that Anserini wrote has no stored lengths. */
  private synchronized int[] countFromPostings(LeafReaderContext leaf, String field)
      throws IOException {
    List<Object> key = List.of(leaf.ord, field);
    if (!counted.containsKey(key)) {
      int[] lengths = new int[leaf.reader().maxDoc()];
      TermsEnum terms = Terms.getTerms(leaf.reader(), field).iterator();
      for (PostingsEnum postings = null; terms.next() != null; ) {
        postings = terms.postings(postings, PostingsEnum.FREQS);
        while (postings.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
          lengths[postings.docID()] += postings.freq();
        }
      }
      counted.put(key, lengths);
    }
    return counted.get(key);
  }

  /** How many documents have a token in any of the fields, deleted ones included. */
  public synchronized int documentsWithText(IndexReader index, List<String> fields)
      throws IOException {
    if (fields.size() == 1) {
      return index.getDocCount(fields.get(0));
    }
    if (!documentCounts.containsKey(fields)) {
      FixedBitSet withText = new FixedBitSet(index.maxDoc());
      for (LeafReaderContext leaf : index.leaves()) {
        for (String field : fields) {
          Reader lengths = reader(leaf, field);
          for (int document = 0; document < leaf.reader().maxDoc(); document++) {
            if (lengths.of(document) > 0) {
              withText.set(leaf.docBase + document);
            }
          }
        }
      }
      documentCounts.put(new ArrayList<>(fields), withText.cardinality());
    }
    return documentCounts.get(fields);
  }
}
