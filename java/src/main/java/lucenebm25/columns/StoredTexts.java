package lucenebm25.columns;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import lucenebm25.store.Layout;
import lucenebm25.util.Failure;
import org.apache.lucene.index.CodecReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.StringHelper;

/**
 * Finds in the stored JSON what no term holds: titles, and the metadata texts that were indexed as
 * their hashes (see metadata.py).
 */
final class StoredTexts {
  private static final int LONGEST_TERM = 256;
  private static final BytesRef PREFIX = new BytesRef("sha256:");
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private StoredTexts() {}

  /** Each document's text under a key at the top of its JSON, or null. */
  static BytesRef[] named(LeafReader segment, String key) throws IOException {
    BytesRef[] texts = new BytesRef[segment.maxDoc()];
    // A merge's reader keeps the block that it has decompressed.
    StoredFields stored =
        segment instanceof CodecReader codec
            ? codec.getFieldsReader().getMergeInstance()
            : segment.storedFields();
    for (int document = 0; document < texts.length; document++) {
      String json = stored.document(document, Set.of(Layout.RAW)).get(Layout.RAW);
      try (JsonParser parser = JSON.createParser(json)) {
        parser.nextToken();
        for (String name; texts[document] == null && (name = parser.nextFieldName()) != null; ) {
          if (parser.nextToken() == JsonToken.VALUE_STRING && name.equals(key)) {
            texts[document] = new BytesRef(parser.getText());
          }
          parser.skipChildren();
        }
      }
    }
    return texts;
  }

  static boolean isHash(BytesRef term) {
    return term.length == PREFIX.length + 64 && StringHelper.startsWith(term, PREFIX);
  }

  /** The text of each of the field's terms that {@link #isHash}. */
  static Map<BytesRef, BytesRef> byHash(LeafReader segment, String field) throws IOException {
    Map<BytesRef, BytesRef> texts = new HashMap<>();
    TermsEnum terms = segment.terms(field).iterator();
    StoredFields stored = segment.storedFields();
    BytesRef term = terms.seekCeil(PREFIX) == TermsEnum.SeekStatus.END ? null : terms.term();
    for (; term != null && StringHelper.startsWith(term, PREFIX); term = terms.next()) {
      if (isHash(term)) {
        int document = terms.postings(null, PostingsEnum.NONE).nextDoc();
        String json = stored.document(document, Set.of(Layout.RAW)).get(Layout.RAW);
        if (json == null) {
          throw Failure.unsupported(
              "an index that stores no text cannot sort, collapse or count by '%s': it has a hash"
                      .formatted(field.split("\\.", 3)[2])
                  + " in place of a value, as it keeps for text of over 256 characters");
        }
        texts.put(BytesRef.deepCopyOf(term), new BytesRef(find(term.utf8ToString(), json)));
      }
    }
    return texts;
  }

  /** If no text has this hash, the document's value was the hash itself. */
  private static String find(String hash, String json) throws IOException {
    try (JsonParser parser = JSON.createParser(json)) {
      for (JsonToken token; (token = parser.nextToken()) != null; ) {
        boolean isLong = token == JsonToken.VALUE_STRING && parser.getTextLength() > LONGEST_TERM;
        if (isLong && hash.endsWith(sha256(parser.getText()))) {
          return parser.getText();
        }
      }
    }
    return hash;
  }

  private static String sha256(String text) {
    try {
      byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(utf8));
    } catch (NoSuchAlgorithmException error) {
      throw new IllegalStateException(error);
    }
  }
}
