package lucenebm25.read;

import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Set;
import lucenebm25.util.Failure;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.DocValuesType;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.SortedNumericDocValues;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.BytesRef;

/** The ids of another program's segment, from doc values, stored fields or else postings. */
final class ExternalIds {
  private interface Lookup {
    BytesRef of(int document) throws IOException;
  }

  // The field of Elasticsearch and OpenSearch, whose values are packed.
  private static final String SERVER_ID = "_id";

  private final LeafReader segment;
  private final String field;
  private BytesRef[] fromPostings;

  ExternalIds(LeafReader segment, String field) {
    this.segment = segment;
    this.field = field;
  }

  /** As text. Only {@code advanceExact} moves it, and a document without an id is an error. */
  BinaryDocValues values() throws IOException {
    Lookup lookup = lookup();
    return new BinaryDocValues() {
      private int document = -1;
      private BytesRef id;

      @Override
      public boolean advanceExact(int target) throws IOException {
        document = target;
        id = lookup.of(target);
        if (id == null) {
          throw Failure.input("a document has no value in '" + field + "'; name another id_field");
        }
        return true;
      }

      @Override
      public BytesRef binaryValue() {
        return id;
      }

      @Override
      public int docID() {
        return document;
      }

      @Override
      public int nextDoc() {
        throw new UnsupportedOperationException();
      }

      @Override
      public int advance(int target) {
        throw new UnsupportedOperationException();
      }

      @Override
      public long cost() {
        return segment.maxDoc();
      }
    };
  }

  private Lookup lookup() throws IOException {
    FieldInfo info = segment.getFieldInfos().fieldInfo(field);
    return switch (info == null ? DocValuesType.NONE : info.getDocValuesType()) {
      case BINARY -> {
        BinaryDocValues values = segment.getBinaryDocValues(field);
        yield document -> values.advanceExact(document) ? values.binaryValue() : null;
      }
      case SORTED, SORTED_SET -> {
        SortedSetDocValues values = DocValues.getSortedSet(segment, field);
        yield document -> values.advanceExact(document) ? values.lookupOrd(values.nextOrd()) : null;
      }
      case NUMERIC, SORTED_NUMERIC -> {
        SortedNumericDocValues values = DocValues.getSortedNumeric(segment, field);
        yield document ->
            values.advanceExact(document) ? new BytesRef(Long.toString(values.nextValue())) : null;
      }
      case NONE -> {
        StoredFields stored = segment.storedFields();
        yield document -> {
          IndexableField value = stored.document(document, Set.of(field)).getField(field);
          return value == null ? indexed(document) : text(value);
        };
      }
    };
  }

  private BytesRef text(IndexableField value) {
    BytesRef bytes = value.binaryValue();
    if (bytes == null) {
      return new BytesRef(value.stringValue());
    }
    return field.equals(SERVER_ID) ? unpacked(bytes) : bytes;
  }

  /** The inverse of how a server packs digits, Base64 and other text. */
  private static BytesRef unpacked(BytesRef id) {
    int marker = id.bytes[id.offset] & 0xff;
    int start = id.offset + (marker >= 0xfd ? 1 : 0);
    byte[] rest = Arrays.copyOfRange(id.bytes, start, id.offset + id.length);
    if (marker == 0xff) {
      return new BytesRef(rest);
    }
    return new BytesRef(
        marker == 0xfe
            ? HexFormat.of().formatHex(rest).replace("f", "")
            : Base64.getUrlEncoder().withoutPadding().encodeToString(rest));
  }

  private synchronized BytesRef indexed(int document) throws IOException {
    if (fromPostings == null) {
      fromPostings = new BytesRef[segment.maxDoc()];
      TermsEnum terms = Terms.getTerms(segment, field).iterator();
      for (PostingsEnum postings = null; terms.next() != null; ) {
        BytesRef id = BytesRef.deepCopyOf(terms.term());
        postings = terms.postings(postings, PostingsEnum.NONE);
        while (postings.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
          fromPostings[postings.docID()] = id;
        }
      }
    }
    return fromPostings[document];
  }
}
