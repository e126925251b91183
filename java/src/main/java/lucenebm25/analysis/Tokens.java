package lucenebm25.analysis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import lucenebm25.util.Failure;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefHash;

/** The tokens of one text, in order of position, in arrays that are reused for the next text. */
public final class Tokens {
  /** A word on a position of its own. */
  public static final int WORD = 0;

  /** A character of a longer CJK word, on a position of its own. */
  public static final int CHARACTER = 1;

  /** The first two characters of a CJK word. This and all later roles are stacked. */
  public static final int FIRST_PAIR = 2;

  public static final int NEXT_PAIR = 3;
  static final int PAIR_ACROSS_WORDS = 4;

  /** A token that the same words may lack in another context, so no phrase can rely on it. */
  public static final int EXTRA = 5;

  /**
   * A whole code, or the name of a group of synonyms. It stands in for the words that it covers.
   */
  public static final int ALIAS = 6;

  /** Added to the role of a token that this spelling has given before, where that is known. */
  static final int REPEATED = 8;

  private static final int TERM = 0;
  private static final int POSITION = 1;
  private static final int START = 2;
  private static final int END = 3;
  private static final int ROLE = 4;
  private static final int WIDTH = 5;

  /** Numbers the terms of this text and of all before it. */
  public final BytesRefHash dictionary = new BytesRefHash();

  private int[] rows = new int[32 * WIDTH];
  public int size;

  /** The next free position. Removed stop words leave theirs empty. */
  public int nextPosition;

  /** The text that offsets count bytes of; null if they count characters already. */
  public BytesRef text;

  private final boolean discountsOverlaps;

  Tokens(boolean discountsOverlaps) {
    this.discountsOverlaps = discountsOverlaps;
  }

  /** How many tokens have the position of the one before. */
  public int overlaps() {
    int overlaps = 0;
    for (int token = 1; token < size; token++) {
      overlaps += position(token) == position(token - 1) ? 1 : 0;
    }
    return overlaps;
  }

  /** The length that Lucene's norm encodes. */
  public int normLength() {
    return discountsOverlaps ? size - overlaps() : size;
  }

  boolean hasCjk() {
    for (int token = 0; token < size; token++) {
      if (role(token) == CHARACTER) {
        return true;
      }
    }
    return false;
  }

  void move(int token, int start, int end) {
    rows[token * WIDTH + START] = start;
    rows[token * WIDTH + END] = end;
  }

  /** Adds a copy of a token. */
  void repeat(int token, int role) {
    add(termNumber(token), position(token), start(token), end(token), role);
  }

  void removeFirst(int count) {
    size -= count;
    System.arraycopy(rows, count * WIDTH, rows, 0, size * WIDTH);
  }

  void clear() {
    size = nextPosition = 0;
    text = null;
  }

  boolean isLarge() {
    return rows.length > 1 << 20 || dictionary.size() > 1 << 17;
  }

  void add(int term, int position, int start, int end, int role) {
    int row = size++ * WIDTH;
    if (row + WIDTH > rows.length) {
      rows = Arrays.copyOf(rows, 2 * rows.length);
    }
    rows[row + TERM] = term;
    rows[row + POSITION] = position;
    rows[row + START] = start;
    rows[row + END] = end;
    rows[row + ROLE] = role;
  }

  void add(BytesRef term, int position, int start, int end, int role) {
    if (term.length > IndexWriter.MAX_TERM_LENGTH) {
      throw Failure.input("a token is longer than Lucene's limit of 32,766 bytes");
    }
    add(number(term, dictionary), position, start, end, role);
  }

  /** The term's number in the dictionary, to which it is added if new. */
  public static int number(BytesRef term, BytesRefHash dictionary) {
    int number = dictionary.add(term);
    return number ^ number >> 31; // a known term comes back as its complement
  }

  public int termNumber(int token) {
    return rows[token * WIDTH + TERM];
  }

  public BytesRef term(int token) {
    return term(token, new BytesRef());
  }

  public BytesRef term(int token, BytesRef view) {
    return dictionary.get(termNumber(token), view);
  }

  List<BytesRef> copyTerms() {
    List<BytesRef> copies = new ArrayList<>(size);
    for (int token = 0; token < size; token++) {
      copies.add(BytesRef.deepCopyOf(term(token)));
    }
    return copies;
  }

  public int position(int token) {
    return rows[token * WIDTH + POSITION];
  }

  public int start(int token) {
    return rows[token * WIDTH + START];
  }

  public int end(int token) {
    return rows[token * WIDTH + END];
  }

  public int role(int token) {
    return rows[token * WIDTH + ROLE] & REPEATED - 1;
  }

  public boolean isRepeated(int token) {
    return rows[token * WIDTH + ROLE] >= REPEATED;
  }

  /** Moves tokens that were added out of order to their positions. */
  void sort() {
    List<int[]> sorted = new ArrayList<>();
    for (int token = 0; token < size; token++) {
      sorted.add(Arrays.copyOfRange(rows, token * WIDTH, (token + 1) * WIDTH));
    }
    sorted.sort(Comparator.comparingInt(row -> row[POSITION]));
    for (int i = 0; i < sorted.size(); i++) {
      System.arraycopy(sorted.get(i), 0, rows, i * WIDTH, WIDTH);
    }
  }

  /** Turns offsets, in place, into the character offsets that Python slices by. */
  public void toCharacters(int[] offsets) {
    if (text == null) {
      return;
    }
    int[] characters = new int[text.length + 1];
    for (int i = 0; i < text.length; i++) {
      boolean continuation = (text.bytes[text.offset + i] & 0xc0) == 0x80;
      characters[i + 1] = characters[i] + (continuation ? 0 : 1);
    }
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = characters[offsets[i] - text.offset];
    }
  }
}
