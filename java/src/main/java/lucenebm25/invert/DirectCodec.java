package lucenebm25.invert;

import java.io.IOException;
import org.apache.lucene.codecs.Codec;
import org.apache.lucene.codecs.FieldsConsumer;
import org.apache.lucene.codecs.FieldsProducer;
import org.apache.lucene.codecs.FilterCodec;
import org.apache.lucene.codecs.NormsProducer;
import org.apache.lucene.codecs.PostingsFormat;
import org.apache.lucene.index.Fields;
import org.apache.lucene.index.MergeState;
import org.apache.lucene.index.SegmentReadState;
import org.apache.lucene.index.SegmentWriteState;

/**
 * Lucene's default codec, under its own name and writing the same bytes. It spares a lone segment,
 * which is what addIndexes gets, the layers that interleave and renumber the postings of several.
 */
public final class DirectCodec extends FilterCodec {
  public DirectCodec() {
    super(Codec.getDefault().getName(), Codec.getDefault());
  }

  @Override
  public PostingsFormat postingsFormat() {
    PostingsFormat stock = delegate.postingsFormat();
    return new PostingsFormat(stock.getName()) {
      @Override
      public FieldsConsumer fieldsConsumer(SegmentWriteState state) throws IOException {
        return new Consumer(stock.fieldsConsumer(state));
      }

      @Override
      public FieldsProducer fieldsProducer(SegmentReadState state) throws IOException {
        return stock.fieldsProducer(state);
      }
    };
  }

  private static final class Consumer extends FieldsConsumer {
    private final FieldsConsumer stock;

    Consumer(FieldsConsumer stock) {
      this.stock = stock;
    }

    @Override
    public void merge(MergeState state, NormsProducer norms) throws IOException {
      if (state.fieldsProducers.length == 1 && state.liveDocs[0] == null) {
        state.fieldsProducers[0].checkIntegrity();
        stock.write(state.fieldsProducers[0], state.normsProducers[0]);
      } else {
        stock.merge(state, norms);
      }
    }

    @Override
    public void write(Fields fields, NormsProducer norms) throws IOException {
      stock.write(fields, norms);
    }

    @Override
    public void close() throws IOException {
      stock.close();
    }
  }
}
