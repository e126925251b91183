package lucenebm25.analysis;

import java.io.IOException;
import java.util.Arrays;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.en.PorterStemFilter;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.KeywordAttribute;
import org.apache.lucene.util.BytesRef;

/**
 * What the default's chain (analysis/mixed.py) makes of a short piece of ASCII, worked out
 * directly. Its thirty steps, run on every distinct word, would take longer than all the rest of a
 * build.
 *
 * <p>A code such as self.max_retries2 consists of names, a name of parts, and a part of humps.
 */
final class AsciiWords implements Splitter {
  static final int LONGEST = 200; // the tokenizer splits anything over 255
  private static final char[][] UNSTEMMED = {
    "are".toCharArray(), "they".toCharArray(), "this".toCharArray(), "was".toCharArray()
  };

  /** Hands the stemmer whatever its term attribute holds. */
  private static final class Word extends TokenStream {
    final CharTermAttribute term = addAttribute(CharTermAttribute.class);
    final KeywordAttribute keyword = addAttribute(KeywordAttribute.class);

    @Override
    public boolean incrementToken() {
      return true;
    }
  }

  private final Splitter chain;
  private final boolean withHumps;
  private final Word word = new Word();
  private final PorterStemFilter stemmer = new PorterStemFilter(word);
  private final BytesRef term = new BytesRef(LONGEST);

  // The current code, with _ for each hyphen or comma that joins the parts of a name.
  private final byte[] code = new byte[LONGEST + 1];
  private int codeStart;
  private int codeEnd;
  private boolean hasExactOffsets;
  private Tokens out;
  private int firstOfPosition;

  AsciiWords(Splitter chain, boolean withHumps) {
    this.chain = chain;
    this.withHumps = withHumps;
  }

  private static boolean isUpper(int c) {
    return c >= 'A' && c <= 'Z';
  }

  private static boolean isLower(int c) {
    return c >= 'a' && c <= 'z';
  }

  private static boolean isLetter(int c) {
    return isLower(c | 0x20);
  }

  private static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }

  private static boolean isWord(int c) {
    return isLetter(c) || isDigit(c) || c == '_';
  }

  @Override
  public void split(byte[] text, int start, int end, Tokens tokens) throws IOException {
    if (!isOrdinary(text, start, end)) {
      chain.split(text, start, end, tokens);
      return;
    }
    out = tokens;
    for (int at = start; at < end; ) {
      at = isWord(text[at]) ? readCode(text, at, end) : at + 1;
    }
  }

  /** Leaves out C++, C# and names that are only underscores, which are too rare to need speed. */
  private static boolean isOrdinary(byte[] text, int start, int end) {
    for (int at = start; at < end; at++) {
      byte c = text[at];
      if ((c == '+' || c == '#') && at > start && isLetter(text[at - 1])) {
        return false;
      } else if (c == '_' && (at == start || !isWord(text[at - 1]))) {
        while (at + 1 < end && text[at + 1] == '_') {
          at++;
        }
        if (at + 1 == end || !isWord(text[at + 1])) {
          return false;
        }
      }
    }
    return true;
  }

  /** What a punctuation mark between two word characters is in a code, or 0 if it ends the code. */
  private static int joiner(byte[] text, int at, int end) {
    boolean inNumber = isDigit(text[at - 1]) && isDigit(text[at + 1]);
    boolean inWord = isLetter(text[at - 1]) && isLetter(text[at + 1]);
    return switch (text[at]) {
      case '.' -> '.';
      case '-' -> inNumber ? '-' : '_';
      case '\'' -> inNumber || inWord ? '\'' : 0;
      case ':' -> inWord ? ':' : 0;
      case ';' -> inNumber ? ';' : 0;
      case ',' -> !inNumber ? 0 : digitsAt(text, at + 1, end) == 3 ? '_' : ',';
      default -> 0;
    };
  }

  private static int digitsAt(byte[] text, int start, int end) {
    int at = start;
    while (at < end && isDigit(text[at])) {
      at++;
    }
    return at - start;
  }

  private boolean isInName(int at) {
    return isWord(code[at]) || code[at] == '\'';
  }

  private int readCode(byte[] text, int start, int end) throws IOException {
    int length = 0;
    boolean hasNames = false;
    for (int at = start; at < end; at++) {
      int c =
          isWord(text[at])
              ? text[at]
              : at + 1 < end && isWord(text[at + 1]) ? joiner(text, at, end) : 0;
      if (c == 0) {
        break;
      }
      code[length] = (byte) c;
      hasNames |= !isInName(length++);
    }
    codeStart = start;
    codeEnd = start + length;
    hasExactOffsets = length < 3 || code[length - 2] != '\'' || (code[length - 1] | 0x20) != 's';
    length -= hasExactOffsets ? 0 : 2;
    code[length] = 0;
    firstOfPosition = out.size;
    if (hasNames && isAbbreviation(length)) {
      for (int dot = partEnd(0); dot < length; dot += 2) {
        code[dot] = '_';
      }
    } else if (hasNames) {
      add(0, length, 0, length, false, Tokens.ALIAS);
    }
    for (int from = 0, to; from < length; from = to + 1) {
      for (to = from; isInName(to); ) {
        to++;
      }
      readName(from, to);
    }
    return codeEnd;
  }

  /** One or two letters, and then single ones after dots. */
  private boolean isAbbreviation(int length) {
    int at = isLetter(code[0]) && partEnd(0) <= 2 ? partEnd(0) : -1;
    while (at > 0 && code[at] == '.' && isLetter(code[at + 1])) {
      at += 2;
    }
    return at == length;
  }

  /** The end of the run of letters, or of digits, that starts here. */
  private int partEnd(int at) {
    boolean isNumber = isDigit(code[at]);
    while (isNumber ? isDigit(code[at]) : isLetter(code[at])) {
      at++;
    }
    return at;
  }

  private void readName(int from, int to) throws IOException {
    if (partEnd(from) < to) {
      int parts = 0;
      for (int at = from; at < to; at = Math.max(at + 1, partEnd(at))) {
        parts += partEnd(at) > at ? 1 : 0;
      }
      add(from, to, from, to, true, parts > 1 ? Tokens.ALIAS : Tokens.WORD);
    }
    for (int at = from, end; at < to; at = Math.max(at + 1, end)) {
      if ((end = partEnd(at)) > at) {
        add(at, end, at, end, true, Tokens.WORD);
        if (withHumps && isLetter(code[at]) && humpEnd(at) < end) {
          for (int hump = at; hump < end; hump = humpEnd(hump)) {
            add(hump, humpEnd(hump), at, end, true, Tokens.EXTRA);
          }
        }
        out.nextPosition++;
        firstOfPosition = out.size;
      }
    }
  }

  /** getHTTPServerURLs is get, HTTP, Server and URLs. */
  private int humpEnd(int start) {
    int at = start;
    while (isUpper(code[at])) {
      at++;
    }
    if (at - start > 1) {
      boolean isPlural = code[at] == 's' && !isLower(code[at + 1]);
      return isPlural ? at + 1 : isLower(code[at]) ? at - 1 : at;
    }
    while (isLower(code[at])) {
      at++;
    }
    return at;
  }

  /** Adds the code's bytes {@code from} to {@code to}, unless the position has that term. */
  private void add(int from, int to, int spanFrom, int spanTo, boolean stems, int role)
      throws IOException {
    char[] letters = word.term.resizeBuffer(LONGEST);
    int length = 0;
    for (int at = from; at < to; at++) {
      if (code[at] != '_' && code[at] != '\'') {
        letters[length++] = (char) (isUpper(code[at]) ? code[at] | 0x20 : code[at]);
      }
    }
    word.term.setLength(length);
    word.keyword.setKeyword(!stems || isUnstemmed(letters, length));
    stemmer.incrementToken();
    letters = word.term.buffer();
    term.length = word.term.length();
    for (int at = 0; at < term.length; at++) {
      term.bytes[at] = (byte) letters[at];
    }
    int number = Tokens.number(term, out.dictionary);
    for (int token = firstOfPosition; token < out.size; token++) {
      if (out.termNumber(token) == number) {
        return;
      }
    }
    int start = hasExactOffsets ? codeStart + spanFrom : codeStart;
    out.add(number, out.nextPosition, start, hasExactOffsets ? codeStart + spanTo : codeEnd, role);
  }

  private static boolean isUnstemmed(char[] letters, int length) {
    for (int i = 0; length <= 4 && i < UNSTEMMED.length; i++) {
      if (Arrays.equals(letters, 0, length, UNSTEMMED[i], 0, UNSTEMMED[i].length)) {
        return true;
      }
    }
    return false;
  }
}
