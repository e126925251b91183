package lucenebm25;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.DoublePoint;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.util.BytesRef;

/** Turns the columns of a batch into Lucene documents, in Anserini's layout. */
final class Layout implements AutoCloseable {
  static final String ID = "id";
  static final String PARENT = "parent";
  static final String RAW = "raw";

  private record TextColumn(TokensField field, NumericDocValuesField length, List<?> texts) {}

  private final List<?> ids;
  private final List<?> parents;
  private final List<?> raws;
  private final List<?> metadata;
  private final List<TextColumn> columns = new ArrayList<>();
  private final Field id = new StringField(ID, "", Field.Store.YES);
  private final Field idValue = new BinaryDocValuesField(ID, new BytesRef());
  private final List<IndexableField> document = new ArrayList<>();

  Layout(Message batch) {
    ids = batch.list("ids");
    parents = batch.list("parents");
    raws = batch.list("raws");
    metadata = batch.list("metadata");
    for (Message column : batch.messages("fields")) {
      String name = column.string("name");
      Analysis analysis = column.handle("analyzer", Analysis.class);
      columns.add(
          new TextColumn(
              new TokensField(name, analysis, batch.flag("positions")),
              new NumericDocValuesField(lengthField(name), 0),
              column.list("texts")));
    }
  }

  static String lengthField(String field) {
    return "length." + field;
  }

  int size() {
    return ids.size();
  }

  BytesRef id(int row) {
    return (BytesRef) ids.get(row);
  }

  /** The fields of one document, valid until the next call. */
  List<IndexableField> document(int row) throws IOException {
    document.clear();
    id.setStringValue(string(id(row)));
    idValue.setBytesValue(id(row));
    document.add(id);
    document.add(idValue);
    for (TextColumn column : columns) {
      column.length().setLongValue(column.field().setText(column.texts().get(row), id(row)));
      document.add(column.field());
      document.add(column.length());
    }
    if (parents != null) {
      document.add(filterField(PARENT, parents.get(row)));
    }
    if (raws != null) {
      document.add(new StoredField(RAW, string(raws.get(row))));
    }
    if (metadata != null) {
      List<?> pairs = (List<?>) metadata.get(row);
      for (int i = 0; i < pairs.size(); i += 2) {
        document.add(filterField(string(pairs.get(i)), pairs.get(i + 1)));
      }
    }
    return document;
  }

  private static IndexableField filterField(String name, Object value) {
    if (value instanceof Long number) {
      return new LongPoint(name, number);
    } else if (value instanceof Double number) {
      return new DoublePoint(name, number);
    }
    return new StringField(name, (BytesRef) value, Field.Store.NO);
  }

  private static String string(Object utf8) {
    BytesRef bytes = (BytesRef) utf8;
    return new String(bytes.bytes, bytes.offset, bytes.length, StandardCharsets.UTF_8);
  }

  @Override
  public void close() {
    for (TextColumn column : columns) {
      column.field().close();
    }
  }
}
