package lucenebm25.analysis;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.cjk.CJKBigramFilter;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionLengthAttribute;
import org.apache.lucene.analysis.tokenattributes.TermToBytesRefAttribute;
import org.apache.lucene.analysis.tokenattributes.TypeAttribute;

/** Runs a real Lucene analyzer. Every other {@link Splitter} is a shortcut to its tokens. */
final class LuceneSplitter implements Splitter {
  private final Side side;
  private final boolean isMixed;

  LuceneSplitter(Side side, boolean isMixed) {
    this.side = side;
    this.isMixed = isMixed;
  }

  @Override
  public void split(byte[] text, int start, int end, Tokens out) throws IOException {
    String piece = new String(text, start, end - start, StandardCharsets.UTF_8);
    int[] byteOffsets = piece.length() == end - start ? null : byteOffsets(piece);
    try (TokenStream stream = side.chain().analyzer().tokenStream("", piece)) {
      TermToBytesRefAttribute term = stream.getAttribute(TermToBytesRefAttribute.class);
      PositionIncrementAttribute step = stream.addAttribute(PositionIncrementAttribute.class);
      OffsetAttribute offsets = stream.addAttribute(OffsetAttribute.class);
      PositionLengthAttribute span = stream.addAttribute(PositionLengthAttribute.class);
      TypeAttribute type = stream.addAttribute(TypeAttribute.class);
      boolean hasWord = false;
      stream.reset();
      while (stream.incrementToken()) {
        out.nextPosition = Math.max(1, out.nextPosition + step.getPositionIncrement());
        hasWord &= step.getPositionIncrement() == 0;
        int role = hasWord ? Tokens.EXTRA : Tokens.WORD;
        role = isMixed ? roleInMixed(type.type(), span.getPositionLength(), role) : role;
        hasWord |= role == Tokens.WORD;
        int from = Math.min(offsets.startOffset(), piece.length());
        int to = Math.min(offsets.endOffset(), piece.length());
        out.add(
            term.getBytesRef(),
            out.nextPosition - 1,
            start + (byteOffsets == null ? from : byteOffsets[from]),
            start + (byteOffsets == null ? to : byteOffsets[to]),
            role);
      }
      stream.end();
      out.nextPosition += step.getPositionIncrement();
    }
  }

  private static int roleInMixed(String type, int positions, int otherwise) {
    if (type.equals(CJKBigramFilter.SINGLE_TYPE)) {
      return Tokens.CHARACTER;
    } else if (type.equals(CJKBigramFilter.DOUBLE_TYPE)) {
      return Tokens.NEXT_PAIR;
    } else if (positions > 1) {
      return Tokens.ALIAS; // a whole code, which stands in for its parts
    }
    // The pieces of a run of Thai share a position, and a match needs them all.
    boolean isThai = type.equals(StandardTokenizer.TOKEN_TYPES[StandardTokenizer.SOUTHEAST_ASIAN]);
    return isThai ? Tokens.WORD : otherwise;
  }

  private static int[] byteOffsets(String text) {
    int[] offsets = new int[text.length() + 1];
    for (int i = 0; i < text.length(); i++) {
      char unit = text.charAt(i);
      int size = unit < 0x80 ? 1 : unit < 0x800 || Character.isSurrogate(unit) ? 2 : 3;
      offsets[i + 1] = offsets[i] + size;
    }
    return offsets;
  }
}
