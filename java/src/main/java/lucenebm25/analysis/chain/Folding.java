package lucenebm25.analysis.chain;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import org.apache.lucene.analysis.charfilter.BaseCharFilter;

/**
 * The default analyzer's large {@code mapping}. It gives MappingCharFilter's text and offsets, but
 * searches the sorted table as it is: building Lucene's automaton would delay every first search.
 */
public final class Folding {
  /** The table of scripts/folding_table.py: sorted lines of a text, a tab and its replacement. */
  private static final class Table {
    static final String LINES = read();

    private static String read() {
      try (var in = Folding.class.getResourceAsStream("/folding.txt")) {
        return new String(in.readAllBytes(), StandardCharsets.UTF_8);
      } catch (IOException error) {
        throw new UncheckedIOException(error);
      }
    }
  }

  /** Stands for the rules in a definition of a {@code mapping}. */
  static final String NAME = "_mixed_";

  // Filled on demand. Threads may race, as they all write the same value.
  private static final int[] SINGLES = new int[1 << 16];

  private Folding() {}

  /** The start of the first line whose key does not sort before the text from start to end. */
  private static int search(String text, int start, int end) {
    String lines = Table.LINES;
    int low = 0;
    int high = lines.length();
    while (low < high) {
      int line = lines.lastIndexOf('\n', (low + high >>> 1) - 1) + 1;
      int same = 0;
      while (start + same < end && lines.charAt(line + same) == text.charAt(start + same)) {
        same++;
      }
      if (start + same < end && lines.charAt(line + same) < text.charAt(start + same)) {
        low = lines.indexOf('\n', line) + 1;
      } else {
        high = line;
      }
    }
    return low;
  }

  /** The line of the longest key that the text has at this place, or -1. */
  private static int longestMatch(String text, int start) {
    int found = -1;
    for (int end = start + 1; end <= text.length() && text.charAt(end - 1) >= ' '; end++) {
      int line = search(text, start, end);
      if (!Table.LINES.regionMatches(line, text, start, end - start)) {
        break;
      } else if (Table.LINES.charAt(line + end - start) == '\t') {
        found = line;
      }
    }
    return found;
  }

  private static String replacement(int line) {
    return Table.LINES.substring(
        Table.LINES.indexOf('\t', line) + 1, Table.LINES.indexOf('\n', line));
  }

  /** What one character becomes. */
  public static String of(int code) {
    String text = Character.toString(code);
    int line = longestMatch(text, 0);
    return line < 0 ? text : replacement(line);
  }

  /** What a character becomes if that is one character, and otherwise itself. */
  public static int single(int code) {
    if (code < SINGLES.length && SINGLES[code] != 0) {
      return SINGLES[code];
    }
    String folded = of(code);
    int single = folded.codePointCount(0, folded.length()) == 1 ? folded.codePointAt(0) : code;
    return code < SINGLES.length ? SINGLES[code] = single : single;
  }

  static Reader filter(Reader in) {
    return new Filter(in);
  }

  private static final class Filter extends BaseCharFilter {
    private Reader folded;

    Filter(Reader in) {
      super(in);
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      if (folded == null) {
        StringWriter text = new StringWriter();
        char[] part = new char[256];
        for (int count; (count = input.read(part)) >= 0; ) {
          text.write(part, 0, count);
        }
        folded = new StringReader(fold(text.toString()));
      }
      return folded.read(buffer, offset, length);
    }

    private String fold(String text) {
      StringBuilder out = new StringBuilder();
      for (int at = 0; at < text.length(); ) {
        // The only keys that start with ASCII are a letter and its accents.
        boolean isPlain =
            text.charAt(at) < 0x80 && (at + 1 == text.length() || text.charAt(at + 1) < 0x300);
        int line = isPlain ? -1 : longestMatch(text, at);
        if (line < 0) {
          out.append(text.charAt(at++));
          continue;
        }
        int matched = Table.LINES.indexOf('\t', line) - line;
        String replacement = replacement(line);
        int shift = at - out.length();
        at += matched;
        out.append(replacement);
        if (replacement.length() < matched) {
          addOffCorrectMap(out.length(), at - out.length());
        }
        for (int extra = 0; extra < replacement.length() - matched; extra++) {
          addOffCorrectMap(at - shift + extra, shift - extra - 1);
        }
      }
      return out.toString();
    }
  }
}
