package lucenebm25.analysis;

import java.io.IOException;
import lucenebm25.analysis.chain.Folding;
import lucenebm25.util.Utf8;

/**
 * Lets {@link AsciiWords} take a piece with accents or typographic punctuation, where the default
 * analyzer would fold each such character to one of ASCII or split at it. That spares most European
 * text the real chain.
 */
final class LatinWords implements Splitter {
  private static final String SEPARATORS = "–—―“”„«»‹›⟨⟩¶§†‡•¿¡±×÷°−∼≈≤≥←→£€¥¢";

  private final Splitter asciiWords;
  private final Splitter chain;
  private final byte[] ascii = new byte[AsciiWords.LONGEST];
  private final int[] offsets = new int[AsciiWords.LONGEST + 1];

  LatinWords(Splitter chain, boolean withHumps) {
    this.chain = chain;
    asciiWords = new AsciiWords(chain, withHumps);
  }

  @Override
  public void split(byte[] text, int start, int end, Tokens out) throws IOException {
    int length = 0;
    for (int at = start; at < end; at += Utf8.width(text[at])) {
      int code = text[at] >= 0 ? text[at] : Utf8.codePoint(text, at);
      boolean mayGroupDigits =
          (code == 0xa0 || code == 0x2009 || code == 0x202f)
              && length > 0
              && Character.isDigit(ascii[length - 1]);
      if (code >= 0x80 && code <= 0xffff && !mayGroupDigits) {
        code = SEPARATORS.indexOf(code) >= 0 ? ' ' : Folding.single(code);
      }
      if (code >= 0x80 || length == ascii.length) {
        chain.split(text, start, end, out);
        return;
      }
      offsets[length] = at;
      ascii[length++] = (byte) code;
    }
    offsets[length] = end;
    int first = out.size;
    asciiWords.split(ascii, 0, length, out);
    for (int token = first; token < out.size; token++) {
      out.move(token, offsets[out.start(token)], offsets[out.end(token)]);
    }
  }
}
