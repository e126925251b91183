package lucenebm25.words;

import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefHash;

/** A new segment's words, as far as a codec needs them to write the field: in order. */
final class RecordedTerms extends Terms {
  private final BytesRefHash entries;
  private final int[] sorted;
  private final int[] documents;
  private final int[] counts;

  RecordedTerms(BytesRefHash entries, int[] documents, int[] counts) {
    this.entries = entries;
    this.documents = documents;
    this.counts = counts;
    sorted = entries.sort();
  }

  @Override
  public TermsEnum iterator() {
    return new FilterLeafReader.FilterTermsEnum(TermsEnum.EMPTY) {
      private final BytesRef term = new BytesRef();
      private int rank = -1;

      @Override
      public BytesRef next() {
        return ++rank == counts.length ? null : entries.get(sorted[rank], term);
      }

      @Override
      public BytesRef term() {
        return term;
      }

      @Override
      public PostingsEnum postings(PostingsEnum reuse, int flags) {
        return new OnePosting(documents[sorted[rank]], counts[sorted[rank]]);
      }
    };
  }

  @Override
  public long size() {
    return counts.length;
  }

  @Override
  public long getSumDocFreq() {
    return counts.length;
  }

  @Override
  public long getSumTotalTermFreq() {
    throw new UnsupportedOperationException();
  }

  @Override
  public int getDocCount() {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean hasFreqs() {
    return true;
  }

  @Override
  public boolean hasOffsets() {
    return false;
  }

  @Override
  public boolean hasPositions() {
    return false;
  }

  @Override
  public boolean hasPayloads() {
    return false;
  }
}
