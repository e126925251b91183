package lucenebm25.analysis;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import lucenebm25.util.IntList;
import lucenebm25.util.Utf8;
import org.apache.lucene.util.BytesRef;

/**
 * The default analyzer of format 1, on text that Python has folded: CJK characters and pairs, and
 * English for the rest. Old indexes depend on its exact tokens.
 */
final class FormatOneMixed implements Splitter {
  private final Splitter otherText;
  private final CjkGrams grams = new CjkGrams();
  private final IntList starts = new IntList();

  FormatOneMixed(Splitter otherText) {
    this.otherText = otherText;
  }

  private static boolean isVariationSelector(int code) {
    return code >= 0xfe00 && code <= 0xfe0f || code >= 0xe0100 && code <= 0xe01ef;
  }

  @Override
  public void split(byte[] text, int start, int end, Tokens out) throws IOException {
    int done = start;
    for (int at = start; at < end; ) {
      if (ChineseWords.isCjk(Utf8.codePoint(text, at))) {
        otherText.split(text, done, at, out);
        done = at = run(text, at, end, out);
      } else {
        at += Utf8.width(text[at]);
      }
    }
    otherText.split(text, done, end, out);
  }

  private int run(byte[] text, int at, int end, Tokens out) {
    boolean hasMarks = false;
    grams.clear();
    starts.size = 0;
    for (; at < end; at += Utf8.width(text[at])) {
      int code = Utf8.codePoint(text, at);
      if (ChineseWords.isCjk(code)) {
        grams.append(code, at);
        starts.add(at);
      } else if (code == 0x3099 || code == 0x309a || isVariationSelector(code)) {
        hasMarks = true;
      } else {
        break;
      }
    }
    if (!hasMarks) {
      grams.addTo(out, at);
      return at;
    }
    starts.add(at);
    for (int i = 0; i + 1 < starts.size; i++, out.nextPosition++) {
      addComposed(text, starts.items[i], starts.items[i + 1], Tokens.CHARACTER, out);
      if (i + 2 < starts.size) {
        addComposed(text, starts.items[i], starts.items[i + 2], Tokens.NEXT_PAIR, out);
      }
    }
    return at;
  }

  private static void addComposed(byte[] text, int start, int end, int role, Tokens out) {
    StringBuilder plain = new StringBuilder();
    new String(text, start, end - start, StandardCharsets.UTF_8)
        .codePoints()
        .filter(code -> !isVariationSelector(code))
        .forEach(plain::appendCodePoint);
    BytesRef term = new BytesRef(Normalizer.normalize(plain, Normalizer.Form.NFC));
    out.add(term, out.nextPosition, start, end, role);
  }
}
