package lucenebm25.read;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import lucenebm25.util.Failure;
import lucenebm25.util.Operation;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiBits;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.StringHelper;

/** A field's inverted index, read out. A page holds about so many {@code bytes}. */
public final class Postings {
  private static final int ROW_BYTES = 64;

  private Postings() {}

  /** Rows of a term and its counts, from {@code start} on, and the next start or null. */
  public record TermPage(Commit index, String field, BytesRef prefix, BytesRef start, int bytes)
      implements Operation {
    @Override
    public Object run() throws IOException {
      List<Object> rows = new ArrayList<>();
      TermsEnum terms = iterator(MultiTerms.getTerms(index.reader, field));
      BytesRef term = terms.seekCeil(start) == TermsEnum.SeekStatus.END ? null : terms.term();
      for (int size = 0; term != null && StringHelper.startsWith(term, prefix); ) {
        if (size > bytes) {
          return List.of(rows, term.utf8ToString());
        }
        rows.add(List.of(term.utf8ToString(), terms.docFreq(), terms.totalTermFreq()));
        size += ROW_BYTES + term.length;
        term = terms.next();
      }
      return Arrays.asList(rows, null);
    }
  }

  /** Rows of an id, a frequency and positions, from document {@code start} on, and the next. */
  public record PostingPage(Commit index, String field, BytesRef term, int start, int bytes)
      implements Operation {
    @Override
    public Object run() throws IOException {
      List<Object> rows = new ArrayList<>();
      Terms all = MultiTerms.getTerms(index.reader, field);
      TermsEnum terms = iterator(all);
      if (!terms.seekExact(term)) {
        return Arrays.asList(rows, null);
      }
      PostingsEnum postings = terms.postings(null, PostingsEnum.POSITIONS);
      Bits live = MultiBits.getLiveDocs(index.reader);
      int size = 0;
      for (int document = postings.advance(start);
          document != DocIdSetIterator.NO_MORE_DOCS;
          document = postings.nextDoc()) {
        if (size > bytes) {
          return List.of(rows, document);
        } else if (live == null || live.get(document)) {
          BytesRef id = Documents.ids(index.reader, new int[] {document}).getFirst();
          List<Integer> positions = all.hasPositions() ? positions(postings) : null;
          rows.add(Arrays.asList(id, postings.freq(), positions));
          size += ROW_BYTES + id.length + (positions == null ? 0 : 16 * positions.size());
        }
      }
      return Arrays.asList(rows, null);
    }
  }

  /** A document's counts by term: from its term vector, or else from every term's postings. */
  public record OfDocument(Commit index, String field, BytesRef id) implements Operation {
    @Override
    public Object run() throws IOException {
      int document = Documents.find(index.reader, id);
      if (document < 0) {
        throw Failure.input("the index has no document '" + id.utf8ToString() + "'");
      }
      Map<String, Integer> counts = termVector(index.reader, document, field);
      if (counts.isEmpty()) {
        LeafReaderContext leaf = Documents.leafOf(index.reader, document);
        int target = document - leaf.docBase;
        TermsEnum terms = iterator(leaf.reader().terms(field));
        for (PostingsEnum postings = null; terms.next() != null; ) {
          postings = terms.postings(postings, PostingsEnum.FREQS);
          if (postings.advance(target) == target) {
            counts.put(terms.term().utf8ToString(), postings.freq());
          }
        }
      }
      return counts;
    }
  }

  /**
   * Whether Anserini indexed the field with -impact. It then gives every document the norm of a
   * single token, whatever its length.
   */
  public record AreImpacts(Commit index, String field) implements Operation {
    @Override
    public Object run() throws IOException {
      for (LeafReaderContext leaf : index.reader.leaves()) {
        NumericDocValues norms = leaf.reader().getNormValues(field);
        if (norms != null
            && leaf.reader().getSumTotalTermFreq(field) > leaf.reader().getDocCount(field)) {
          while (norms.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
            if (norms.longValue() != 1 && norms.longValue() != 0) {
              return false;
            }
          }
          return true;
        }
      }
      return false;
    }
  }

  /** Empty if the document has none. */
  public static Map<String, Integer> termVector(IndexReader reader, int document, String field)
      throws IOException {
    Map<String, Integer> counts = new LinkedHashMap<>();
    TermsEnum terms = iterator(reader.termVectors().get(document, field));
    while (terms.next() != null) {
      counts.put(terms.term().utf8ToString(), (int) terms.totalTermFreq());
    }
    return counts;
  }

  public static TermsEnum iterator(Terms terms) throws IOException {
    return terms == null ? TermsEnum.EMPTY : terms.iterator();
  }

  private static List<Integer> positions(PostingsEnum postings) throws IOException {
    List<Integer> positions = new ArrayList<>();
    while (positions.size() < postings.freq()) {
      positions.add(postings.nextPosition());
    }
    return positions;
  }
}
