package lucenebm25;

import java.io.IOException;
import java.util.Map;
import org.apache.lucene.codecs.FieldsProducer;
import org.apache.lucene.codecs.NormsProducer;
import org.apache.lucene.index.CodecReader;
import org.apache.lucene.index.FilterCodecReader;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.FilterNumericDocValues;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.MultiDocValues;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.SlowCodecReaderWrapper;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;

/**
 * A segment whose text fields take their postings and norms from another index.
 *
 * <p>Merging it costs far less than analyzing the text again. It serves a merge only, which reads
 * each list once from its start.
 */
final class GraftedSegment extends FilterCodecReader {
  private final CodecReader grafted;

  /**
   * @param fields the donor's name for each field that it gives
   * @param numbers for each document of {@code donor}, its number in {@code segment}, or -1; those
   *     that are kept stay in order
   */
  GraftedSegment(CodecReader segment, IndexReader donor, Map<String, String> fields, int[] numbers)
      throws IOException {
    super(segment);
    grafted = SlowCodecReaderWrapper.wrap(new View(segment, donor, fields, numbers));
  }

  @Override
  public FieldsProducer getPostingsReader() {
    return grafted.getPostingsReader();
  }

  @Override
  public NormsProducer getNormsReader() {
    return grafted.getNormsReader();
  }

  @Override
  public CacheHelper getCoreCacheHelper() {
    return null;
  }

  @Override
  public CacheHelper getReaderCacheHelper() {
    return null;
  }

  private static final class View extends FilterLeafReader {
    private final IndexReader donor;
    private final Map<String, String> fields;
    private final int[] numbers;

    View(CodecReader segment, IndexReader donor, Map<String, String> fields, int[] numbers) {
      super(segment);
      this.donor = donor;
      this.fields = fields;
      this.numbers = numbers;
    }

    @Override
    public Terms terms(String field) throws IOException {
      if (!fields.containsKey(field)) {
        return in.terms(field);
      }
      Terms terms = MultiTerms.getTerms(donor, fields.get(field));
      if (terms == null) {
        return null;
      }
      return new FilterTerms(terms) {
        @Override
        public TermsEnum iterator() throws IOException {
          return new FilterTermsEnum(in.iterator()) {
            @Override
            public PostingsEnum postings(PostingsEnum reuse, int flags) throws IOException {
              PostingsEnum inner = reuse instanceof Kept kept ? kept.unwrap() : null;
              return new Kept(in.postings(inner, flags), numbers);
            }
          };
        }
      };
    }

    @Override
    public NumericDocValues getNormValues(String field) throws IOException {
      NumericDocValues norms =
          fields.containsKey(field) ? MultiDocValues.getNormValues(donor, fields.get(field)) : null;
      return norms == null ? in.getNormValues(field) : new KeptNorms(norms, numbers);
    }

    @Override
    public CacheHelper getCoreCacheHelper() {
      return null;
    }

    @Override
    public CacheHelper getReaderCacheHelper() {
      return null;
    }
  }

  private static final class Kept extends FilterLeafReader.FilterPostingsEnum {
    private final int[] numbers;
    private int doc = -1;

    Kept(PostingsEnum postings, int[] numbers) {
      super(postings);
      this.numbers = numbers;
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

  private static final class KeptNorms extends FilterNumericDocValues {
    private final int[] numbers;
    private int doc = -1;

    KeptNorms(NumericDocValues norms, int[] numbers) {
      super(norms);
      this.numbers = numbers;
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

    @Override
    public boolean advanceExact(int target) {
      throw new UnsupportedOperationException();
    }
  }
}
