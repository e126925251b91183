package lucenebm25.words;

import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.miscellaneous.ASCIIFoldingFilter;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;

/**
 * The form of a term in a field of words: the word's {@link #key}; a zero byte; the word in lower
 * case, if that is not the key; a zero byte; a byte that counts how much of the key the token
 * starts with; and the rest of the token. For "Cafés", indexed as "cafe", that is {@code cafes 0
 * cafés 0 4}.
 */
public final class Entry {
  /** Longer stretches of text are not words that anyone types. */
  static final int LONGEST_WORD = 100;

  private static final Pattern ACCENTS_AND_INVISIBLES = Pattern.compile("[\u0300-\u036f\\p{Cf}]");

  private Entry() {}

  /** The name of the field that holds a text field's words. */
  public static String field(String textField) {
    return "words." + textField;
  }

  /** What a typed word is compared with: no case, no accents, and no compatibility forms. */
  static String key(String word) {
    String lower = word.toLowerCase(Locale.ROOT);
    if (lower.chars().allMatch(unit -> unit < 0x80)) {
      return lower;
    }
    String parts = Normalizer.normalize(word, Normalizer.Form.NFKD).toLowerCase(Locale.ROOT);
    char[] bare = ACCENTS_AND_INVISIBLES.matcher(parts).replaceAll("").toCharArray();
    char[] folded = new char[4 * bare.length];
    int length = ASCIIFoldingFilter.foldToASCII(bare, 0, folded, 0, bare.length);
    // A Greek word that is cut short may end in either sigma.
    return new String(folded, 0, length).replace('ς', 'σ');
  }

  /** False if the text is no word: it is empty, or has a space or a control character. */
  static boolean encode(BytesRef written, BytesRef token, BytesRefBuilder entry) {
    entry.growNoCopy(written.length);
    entry.setLength(written.length);
    byte[] lower = entry.bytes();
    boolean isAscii = true;
    for (int i = 0; i < written.length; i++) {
      byte unit = written.bytes[written.offset + i];
      if (unit >= 0 && unit <= ' ') {
        return false;
      }
      isAscii &= unit >= 0;
      lower[i] = unit >= 'A' && unit <= 'Z' ? (byte) (unit + 'a' - 'A') : unit;
    }
    String shown = "";
    if (!isAscii) {
      String word = written.utf8ToString();
      String key = key(word);
      String composed = Normalizer.normalize(word.toLowerCase(Locale.ROOT), Normalizer.Form.NFC);
      shown = composed.equals(key) ? "" : composed;
      entry.copyChars(key);
    }
    int keyLength = entry.length();
    int shared = 0;
    while (shared < Math.min(Byte.MAX_VALUE, Math.min(keyLength, token.length))
        && entry.byteAt(shared) == token.bytes[token.offset + shared]) {
      shared++;
    }
    entry.append((byte) 0);
    if (!shown.isEmpty()) {
      entry.append(new BytesRef(shown));
    }
    entry.append((byte) 0);
    entry.append((byte) shared);
    entry.append(token.bytes, token.offset + shared, token.length - shared);
    return keyLength > 0;
  }

  static BytesRef key(BytesRef entry) {
    return new BytesRef(entry.bytes, entry.offset, zero(entry, entry.offset) - entry.offset);
  }

  static String shown(BytesRef entry) {
    int start = zero(entry, entry.offset) + 1;
    int length = zero(entry, start) - start;
    return (length == 0 ? key(entry) : new BytesRef(entry.bytes, start, length)).utf8ToString();
  }

  static BytesRef token(BytesRef entry) {
    int rest = zero(entry, zero(entry, entry.offset) + 1) + 2;
    int shared = entry.bytes[rest - 1];
    byte[] token = new byte[shared + entry.offset + entry.length - rest];
    System.arraycopy(entry.bytes, entry.offset, token, 0, shared);
    System.arraycopy(entry.bytes, rest, token, shared, token.length - shared);
    return new BytesRef(token);
  }

  private static int zero(BytesRef entry, int from) {
    int at = from;
    while (entry.bytes[at] != 0) {
      at++;
    }
    return at;
  }
}
