package lucenebm25.opensearch;

import java.io.IOException;
import java.util.Map;
import org.apache.lucene.codecs.FieldsProducer;
import org.apache.lucene.codecs.NormsProducer;
import org.apache.lucene.index.CodecReader;
import org.apache.lucene.index.FilterCodecReader;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.SlowCodecReaderWrapper;
import org.apache.lucene.index.Terms;
import org.apache.lucene.util.IOSupplier;

/**
 * A segment whose text fields take their postings and norms from elsewhere. It serves a merge only,
 * which reads each list once from its start.
 */
final class GraftedSegment extends FilterCodecReader {
  /** One field's content, under the segment's document numbers. */
  record Graft(Terms terms, IOSupplier<NumericDocValues> norms) {}

  private final CodecReader grafted;

  GraftedSegment(CodecReader segment, Map<String, Graft> grafts) throws IOException {
    super(segment);
    grafted =
        SlowCodecReaderWrapper.wrap(
            new FilterLeafReader(segment) {
              @Override
              public Terms terms(String field) throws IOException {
                return grafts.containsKey(field) ? grafts.get(field).terms() : in.terms(field);
              }

              @Override
              public NumericDocValues getNormValues(String field) throws IOException {
                Graft graft = grafts.get(field);
                return graft == null ? in.getNormValues(field) : graft.norms().get();
              }

              @Override
              public CacheHelper getCoreCacheHelper() {
                return GraftedSegment.this.getCoreCacheHelper();
              }

              @Override
              public CacheHelper getReaderCacheHelper() {
                return GraftedSegment.this.getReaderCacheHelper();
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
    return grafted.getPostingsReader();
  }

  @Override
  public NormsProducer getNormsReader() {
    return grafted.getNormsReader();
  }
}
