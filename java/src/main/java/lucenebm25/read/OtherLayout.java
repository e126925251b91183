package lucenebm25.read;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import lucenebm25.store.Layout;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.DocValuesSkipIndexType;
import org.apache.lucene.index.DocValuesType;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.FieldInfos;
import org.apache.lucene.index.FilterDirectoryReader;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LogByteSizeMergePolicy;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.index.StoredFieldVisitor;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.VectorEncoding;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.FixedBitSet;

/**
 * Shows any Lucene index in our layout: its ids as {@code id}, its stored fields as the JSON of
 * {@code raw}, and soft deletes as deletes.
 *
 * <p>SoftDeletesDirectoryReaderWrapper would drop a wholly deleted segment, which still counts in
 * the statistics of the server that holds it.
 */
final class OtherLayout extends FilterDirectoryReader {
  // Of the documents in a server's shard, only those that users added have it; nested ones do not.
  private static final String TOP_LEVEL = "_primary_term";
  private static final String SOURCE = "_source";

  private final String idField;

  OtherLayout(DirectoryReader index, String idField) throws IOException {
    super(
        index,
        new SubReaderWrapper() {
          @Override
          public LeafReader wrap(LeafReader segment) {
            try {
              return new Segment(segment, idField);
            } catch (IOException error) {
              throw new UncheckedIOException(error);
            }
          }
        });
    this.idField = idField;
  }

  @Override
  protected DirectoryReader doWrapDirectoryReader(DirectoryReader index) throws IOException {
    return new OtherLayout(index, idField);
  }

  @Override
  public CacheHelper getReaderCacheHelper() {
    return in.getReaderCacheHelper();
  }

  private static final class Segment extends FilterLeafReader {
    private static final FieldInfo RAW = rawInfo();

    private final String idField;
    private final FixedBitSet live;
    private final int size;
    private final ExternalIds ids;
    private LeafReader indexedIds;

    Segment(LeafReader segment, String idField) throws IOException {
      super(segment);
      this.idField = idField;
      ids = new ExternalIds(segment, idField);
      FieldInfos infos = in.getFieldInfos();
      live = new FixedBitSet(in.maxDoc());
      if (infos.fieldInfo(TOP_LEVEL) == null) {
        live.set(0, in.maxDoc());
      } else {
        live.or(in.getNumericDocValues(TOP_LEVEL));
      }
      if (in.getLiveDocs() != null) {
        in.getLiveDocs().applyMask(live, 0);
      }
      if (infos.getSoftDeletesField() != null) {
        DocIdSetIterator deleted = in.getNumericDocValues(infos.getSoftDeletesField());
        live.andNot(deleted == null ? DocIdSetIterator.empty() : deleted);
      }
      size = live.cardinality();
    }

    @Override
    public Bits getLiveDocs() {
      return live;
    }

    @Override
    public int numDocs() {
      return size;
    }

    @Override
    public Terms terms(String field) throws IOException {
      return field.equals(Layout.ID) ? indexedIds().terms(field) : in.terms(field);
    }

    @Override
    public BinaryDocValues getBinaryDocValues(String field) throws IOException {
      return field.equals(Layout.ID) ? ids.values() : in.getBinaryDocValues(field);
    }

    /** The ids, indexed in memory when a document is first looked up. A search needs none. */
    private synchronized LeafReader indexedIds() throws IOException {
      if (indexedIds == null) {
        IndexWriterConfig config =
            new IndexWriterConfig()
                .setMergePolicy(new LogByteSizeMergePolicy()) // which keeps the order
                .setMergeScheduler(new SerialMergeScheduler());
        try (IndexWriter writer = new IndexWriter(new ByteBuffersDirectory(), config)) {
          BinaryDocValues values = ids.values();
          for (int document = 0; document < maxDoc(); document++) {
            writer.addDocument(
                live.get(document) && values.advanceExact(document)
                    ? List.of(new StringField(Layout.ID, values.binaryValue(), Field.Store.NO))
                    : List.of());
          }
          writer.forceMerge(1);
          indexedIds = DirectoryReader.open(writer).leaves().getFirst().reader();
        }
      }
      return indexedIds;
    }

    @Override
    public StoredFields storedFields() throws IOException {
      StoredFields stored = in.storedFields();
      return new StoredFields() {
        @Override
        public void document(int document, StoredFieldVisitor visitor) throws IOException {
          String json = json(stored.document(document).getFields(), idField);
          if (json != null && visitor.needsField(RAW) == StoredFieldVisitor.Status.YES) {
            visitor.stringField(RAW, json);
          }
        }
      };
    }

    @Override
    public CacheHelper getCoreCacheHelper() {
      return in.getCoreCacheHelper();
    }

    @Override
    public CacheHelper getReaderCacheHelper() {
      return in.getReaderCacheHelper();
    }
  }

  /** A server's _source, or else the stored texts and numbers. Null if there are none. */
  private static String json(List<IndexableField> fields, String idField) throws IOException {
    Map<String, List<Object>> values = new LinkedHashMap<>();
    for (IndexableField field : fields) {
      BytesRef bytes = field.binaryValue();
      if (bytes != null && field.name().equals(SOURCE)) {
        return new String(bytes.bytes, bytes.offset, bytes.length, StandardCharsets.UTF_8);
      } else if (bytes == null && !field.name().equals(idField)) {
        Object value = field.numericValue() == null ? field.stringValue() : field.numericValue();
        values.computeIfAbsent(field.name(), name -> new ArrayList<>()).add(value);
      }
    }
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
      json.writeStartObject();
      for (Map.Entry<String, List<Object>> field : values.entrySet()) {
        json.writeFieldName(field.getKey());
        if (field.getValue().size() == 1) {
          json.writeObject(field.getValue().getFirst());
          continue;
        }
        json.writeStartArray();
        for (Object value : field.getValue()) {
          json.writeObject(value);
        }
        json.writeEndArray();
      }
      json.writeEndObject();
    }
    return values.isEmpty() ? null : text.toString();
  }

  private static FieldInfo rawInfo() {
    return new FieldInfo(
        Layout.RAW,
        0,
        false,
        false,
        false,
        IndexOptions.NONE,
        DocValuesType.NONE,
        DocValuesSkipIndexType.NONE,
        -1,
        Map.of(),
        0,
        0,
        0,
        0,
        VectorEncoding.FLOAT32,
        VectorSimilarityFunction.EUCLIDEAN,
        false,
        false);
  }
}
