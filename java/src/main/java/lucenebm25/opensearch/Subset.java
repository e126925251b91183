package lucenebm25.opensearch;

import java.io.IOException;
import java.util.stream.IntStream;
import lucenebm25.invert.DenseValues;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.MultiDocValues;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;

/** The documents of an index that are routed to one shard, in order and numbered from zero. */
final class Subset {
  private final IndexReader index;
  private final int[] numbers;
  final int[] members;

  Subset(IndexReader index, int[] routes, int shard) {
    this.index = index;
    members = IntStream.range(0, routes.length).filter(doc -> routes[doc] == shard).toArray();
    numbers = new int[routes.length];
    for (int doc = 0, kept = 0; doc < routes.length; doc++) {
      numbers[doc] = routes[doc] == shard ? kept++ : -1;
    }
  }

  /** A text field's postings and norms. Copying them costs less than analyzing the text again. */
  GraftedSegment.Graft field(String name) throws IOException {
    byte[] norms = new byte[members.length];
    NumericDocValues all = MultiDocValues.getNormValues(index, name);
    for (int i = 0; all != null && i < norms.length; i++) {
      norms[i] = all.advanceExact(members[i]) ? (byte) all.longValue() : 0;
    }
    Terms terms = MultiTerms.getTerms(index, name);
    return new GraftedSegment.Graft(
        terms == null ? null : kept(terms), () -> new DenseValues(norms.length, doc -> norms[doc]));
  }

  private Terms kept(Terms terms) {
    return new FilterLeafReader.FilterTerms(terms) {
      @Override
      public TermsEnum iterator() throws IOException {
        return new FilterLeafReader.FilterTermsEnum(in.iterator()) {
          @Override
          public PostingsEnum postings(PostingsEnum reuse, int flags) throws IOException {
            return new Kept(in.postings(reuse instanceof Kept kept ? kept.unwrap() : null, flags));
          }
        };
      }
    };
  }

  private final class Kept extends FilterLeafReader.FilterPostingsEnum {
    private int doc = -1;

    Kept(PostingsEnum postings) {
      super(postings);
    }

    @Override
    public int docID() {
      return doc;
    }

    @Override
    public int nextDoc() throws IOException {
      int next = in.nextDoc();
      while (next != NO_MORE_DOCS && numbers[next] < 0) {
        next = in.nextDoc();
      }
      return doc = next == NO_MORE_DOCS ? next : numbers[next];
    }

    @Override
    public int advance(int target) throws IOException {
      return slowAdvance(target);
    }
  }
}
