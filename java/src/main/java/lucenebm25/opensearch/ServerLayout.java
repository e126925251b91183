package lucenebm25.opensearch;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.apache.lucene.document.DoublePoint;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.SortedNumericDocValuesField;
import org.apache.lucene.document.SortedSetDocValuesField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;
import org.apache.lucene.util.NumericUtils;
import org.apache.lucene.util.StringHelper;

/** The Lucene fields that OpenSearch makes of a document. It rejects writes if they differ. */
final class ServerLayout {
  private static final FieldType WITH_POSITIONS = text(IndexOptions.DOCS_AND_FREQS_AND_POSITIONS);
  private static final FieldType WITHOUT_POSITIONS = text(IndexOptions.DOCS_AND_FREQS);

  private ServerLayout() {}

  private static FieldType text(IndexOptions options) {
    FieldType type = new FieldType();
    type.setIndexOptions(options);
    type.freeze();
    return type;
  }

  /** The hash that the server routes an id by. */
  static int hash(BytesRef id) {
    byte[] utf16 = id.utf8ToString().getBytes(StandardCharsets.UTF_16LE);
    return StringHelper.murmurhash3_x86_32(utf16, 0, utf16.length, 0);
  }

  /** The fields that every document has. */
  static List<IndexableField> document(BytesRef id, BytesRef source, long sequenceNumber) {
    List<IndexableField> fields = new ArrayList<>(12);
    fields.add(new StringField("_id", encodedId(id), Field.Store.YES));
    fields.add(new StoredField("_source", source));
    fields.add(new LongPoint("_seq_no", sequenceNumber));
    fields.add(new NumericDocValuesField("_seq_no", sequenceNumber));
    fields.add(new NumericDocValuesField("_primary_term", 1));
    fields.add(new NumericDocValuesField("_version", 1));
    fields.add(new SortedSetDocValuesField("id", id));
    return fields;
  }

  static IndexableField text(String name, String text, boolean positions) {
    return new Field(name, text, positions ? WITH_POSITIONS : WITHOUT_POSITIONS);
  }

  /** A keyword, boolean, double, or long; a date is a long. */
  static void addValue(List<IndexableField> fields, String name, Object value) {
    if (value instanceof BytesRef keyword) {
      fields.add(new StringField(name, keyword, Field.Store.NO));
      fields.add(new SortedSetDocValuesField(name, keyword));
    } else if (value instanceof Boolean flag) {
      fields.add(new StringField(name, flag ? "T" : "F", Field.Store.NO));
      fields.add(new SortedNumericDocValuesField(name, flag ? 1 : 0));
    } else if (value instanceof Double number) {
      fields.add(new DoublePoint(name, number));
      fields.add(new SortedNumericDocValuesField(name, NumericUtils.doubleToSortableLong(number)));
    } else {
      fields.add(new LongPoint(name, (Long) value));
      fields.add(new SortedNumericDocValuesField(name, (Long) value));
    }
  }

  /** The server packs ids of digits and ids in Base64, and finds them in no other form. */
  static BytesRef encodedId(BytesRef id) {
    String text = id.utf8ToString();
    BytesRefBuilder encoded = new BytesRefBuilder();
    if (isDigits(text)) {
      encoded.append((byte) 0xfe);
      for (int i = 0; i < text.length(); i += 2) {
        int low = i + 1 < text.length() ? text.charAt(i + 1) - '0' : 0xf;
        encoded.append((byte) ((text.charAt(i) - '0') << 4 | low));
      }
    } else if (isCanonicalBase64(text)) {
      byte[] decoded = Base64.getUrlDecoder().decode(text);
      if (Byte.toUnsignedInt(decoded[0]) >= 0xfd) {
        encoded.append((byte) 0xfd);
      }
      encoded.append(decoded, 0, decoded.length);
    } else {
      encoded.append((byte) 0xff);
      encoded.append(id);
    }
    return encoded.get();
  }

  private static boolean isDigits(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return true;
  }

  private static boolean isCanonicalBase64(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c >= 128 || !(Character.isLetterOrDigit(c) || c == '-' || c == '_')) {
        return false;
      }
    }
    // A last, partial group must leave its spare bits zero.
    char last = text.charAt(text.length() - 1);
    return switch (text.length() % 4) {
      case 0 -> true;
      case 2 -> "AQgw".indexOf(last) >= 0;
      case 3 -> "AEIMQUYcgkosw048".indexOf(last) >= 0;
      default -> false;
    };
  }
}
