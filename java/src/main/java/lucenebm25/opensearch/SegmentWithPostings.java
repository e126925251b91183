package lucenebm25.opensearch;

import java.io.IOException;
import java.util.Map;
import lucenebm25.invert.BufferedTerms;
import org.apache.lucene.codecs.FieldsProducer;
import org.apache.lucene.codecs.NormsProducer;
import org.apache.lucene.index.CodecReader;
import org.apache.lucene.index.FilterCodecReader;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.SlowCodecReaderWrapper;
import org.apache.lucene.index.Terms;

/**
 * A segment whose text fields, empty in themselves, take the postings and norms that our inverter
 * made. It serves a merge only, which reads each list once from its start.
 */
final class SegmentWithPostings extends FilterCodecReader {
  private final CodecReader filled;

  SegmentWithPostings(CodecReader segment, Map<String, BufferedTerms> texts) throws IOException {
    super(segment);
    filled =
        SlowCodecReaderWrapper.wrap(
            new FilterLeafReader(segment) {
              @Override
              public Terms terms(String field) throws IOException {
                return texts.containsKey(field) ? texts.get(field) : in.terms(field);
              }

              @Override
              public NumericDocValues getNormValues(String field) throws IOException {
                BufferedTerms text = texts.get(field);
                return text == null ? in.getNormValues(field) : text.norms();
              }

              @Override
              public CacheHelper getCoreCacheHelper() {
                return SegmentWithPostings.this.getCoreCacheHelper();
              }

              @Override
              public CacheHelper getReaderCacheHelper() {
                return SegmentWithPostings.this.getReaderCacheHelper();
              }
            });
  }

  @Override
  public CacheHelper getCoreCacheHelper() {
    return null;
  }

  @Override
  public CacheHelper getReaderCacheHelper() {
    return null;
  }

  @Override
  public FieldsProducer getPostingsReader() {
    return filled.getPostingsReader();
  }

  @Override
  public NormsProducer getNormsReader() {
    return filled.getNormsReader();
  }
}
