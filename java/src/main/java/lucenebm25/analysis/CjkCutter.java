package lucenebm25.analysis;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Set;
import lucenebm25.util.Utf8;
import org.apache.lucene.util.BytesRef;

/**
 * The {@code mixed} analyzer on text with CJK characters, which Python has folded and segmented.
 * Each character takes one position; the pair and the word that start there are stacked on it.
 *
 * <p>An instance serves one thread at a time, and always the same {@link Tokens}.
 */
public final class CjkCutter {
  private enum Script {
    NONE,
    SEGMENTED,
    RARE_HAN,
    HIRAGANA,
    KATAKANA,
    HANGUL
  }

  private static final int CODE_BITS = 18; // the ideographs end with the fourth plane
  private static final int NUMBER_BITS = 64 - 2 * CODE_BITS;
  private static final int MOST_RECENT = 1 << 20;

  private final WordMemo otherText;
  private final Set<BytesRef> stopwords;
  private final BytesRef view = new BytesRef();
  private byte[] text;
  private BytesRef words;
  private int wordsAt;
  private int[] starts = new int[64];
  private int[] codes = new int[64];

  // Recent characters and pairs, which spares hashing their bytes. An entry is two code points and
  // a term's number; a newcomer takes the place of whatever was there.
  private long[] recent = new long[64];
  private int misses;

  CjkCutter(WordMemo otherText, Set<BytesRef> stopwords) {
    this.otherText = otherText;
    this.stopwords = stopwords;
  }

  public static boolean isCjk(int code) {
    return script(code) != Script.NONE;
  }

  private static Script script(int code) {
    if (code >= 0x4e00 && code <= 0x9fd5) {
      return Script.SEGMENTED; // jieba's range, as in analysis/chinese.py
    }
    return code < 0x3005 ? Script.NONE : unsegmentedScript(code);
  }

  private static Script unsegmentedScript(int code) {
    if (code >= 0x3041 && code <= 0x3096 || code == 0x309d || code == 0x309e) {
      return Script.HIRAGANA;
    } else if (code >= 0x30a1 && code <= 0x30fe && code != 0x30fb) {
      return Script.KATAKANA;
    } else if (code >= 0xac00 && code <= 0xd7a3) {
      return Script.HANGUL;
    }
    return code == 0x3005 || Character.isIdeographic(code) ? Script.RARE_HAN : Script.NONE;
  }

  private static boolean isVoicingMark(int code) {
    return code == 0x3099 || code == 0x309a;
  }

  private static boolean isVariationSelector(int code) {
    return code >= 0xfe00 && code <= 0xfe0f || code >= 0xe0100 && code <= 0xe01ef;
  }

  /** {@code segmented} holds jieba's words in order, with ASCII between them. */
  void cut(BytesRef folded, BytesRef segmented, Tokens out) throws IOException {
    text = folded.bytes;
    words = segmented;
    wordsAt = segmented.offset;
    int end = folded.offset + folded.length;
    int done = folded.offset;
    for (int at = done; at < end; ) {
      if (isCjk(Utf8.codePoint(text, at))) {
        otherText.cut(text, done, at, out);
        done = at = run(at, end, out);
      } else {
        at += Utf8.width(text[at]);
      }
    }
    otherText.cut(text, done, end, out);
    text = null;
    words = null;
  }

  /** Cuts consecutive CJK characters, and returns where they end. */
  private int run(int from, int end, Tokens out) {
    int count = 0;
    int at = from;
    boolean marked = false;
    for (; at < end; at += Utf8.width(text[at])) {
      int code = Utf8.codePoint(text, at);
      if (isCjk(code)) {
        if (count + 2 > starts.length) {
          starts = Arrays.copyOf(starts, 2 * count);
          codes = Arrays.copyOf(codes, 2 * count);
        }
        codes[count] = code;
        starts[count++] = at;
      } else if (isVoicingMark(code) || isVariationSelector(code)) {
        marked = true;
      } else {
        break;
      }
    }
    starts[count] = at;
    int base = out.nextPosition;
    out.nextPosition += count;
    for (int first = 0, last = wordEnd(0, count); first < count; ) {
      int next = last < count ? wordEnd(last, count) : last;
      if (!isStopword(first, last)) {
        word(first, last, last < count && !isStopword(last, next), base, marked, out);
      }
      first = last;
      last = next;
    }
    return at;
  }

  private Script scriptAt(int character) {
    return script(codes[character]);
  }

  /** Kana and Hangul have no segmenter: a stretch of one script counts as a word. */
  private int wordEnd(int first, int count) {
    Script script = scriptAt(first);
    int last = first + 1;
    if (script == Script.SEGMENTED) {
      while (words.bytes[wordsAt] >= 0) {
        wordsAt++;
      }
      int end = words.offset + words.length;
      for (wordsAt += 3; wordsAt < end && words.bytes[wordsAt] < 0; wordsAt += 3) {
        last++;
      }
    } else if (script != Script.RARE_HAN) {
      while (last < count && scriptAt(last) == script) {
        last++;
      }
    }
    return last;
  }

  private boolean isStopword(int first, int last) {
    return !stopwords.isEmpty() && stopwords.contains(term(first, last, false));
  }

  private void word(int first, int last, boolean joinsNext, int base, boolean marked, Tokens out) {
    for (int at = first; at < last; at++) {
      add(at, at + 1, last - first == 1 ? Tokens.WORD : Tokens.CHARACTER, base, marked, out);
      if (at + 1 < last) {
        add(at, at + 2, at == first ? Tokens.FIRST_PAIR : Tokens.NEXT_PAIR, base, marked, out);
      } else if (joinsNext) {
        add(at, at + 2, Tokens.PAIR_ACROSS_WORDS, base, marked, out);
      }
      if (at == first && isWorthAToken(first, last)) {
        add(first, last, Tokens.EXTRA, base, marked, out);
      }
    }
  }

  /** A shorter word is there already, as a character or a pair. */
  private boolean isWorthAToken(int first, int last) {
    return last - first > 2 && last - first <= 255 && scriptAt(first) == Script.SEGMENTED;
  }

  private void add(int first, int last, int role, int base, boolean marked, Tokens out) {
    if (last - first > 2 || marked) {
      out.add(term(first, last, marked), base + first, starts[first], starts[last], role);
    } else {
      out.add(shortTermNumber(first, last, out), base + first, starts[first], starts[last], role);
    }
  }

  private int shortTermNumber(int first, int last, Tokens out) {
    long key = (long) codes[first] << CODE_BITS | (last - first == 2 ? codes[first + 1] : 0);
    long entry = recent[slot(key)];
    return entry >>> NUMBER_BITS == key
        ? (int) entry & (1 << NUMBER_BITS) - 1
        : remember(key, Tokens.number(term(first, last, false), out.dictionary));
  }

  private int slot(long key) {
    return (int) (key * 0x9e3779b97f4a7c15L >>> 40) & recent.length - 1;
  }

  private int remember(long key, int number) {
    if (recent.length < MOST_RECENT && ++misses > recent.length / 4) {
      recent = new long[4 * recent.length];
    }
    recent[slot(key)] = key << NUMBER_BITS | number;
    return number;
  }

  private BytesRef term(int first, int last, boolean marked) {
    view.bytes = text;
    view.offset = starts[first];
    view.length = starts[last] - starts[first];
    if (!marked) {
      return view;
    }
    StringBuilder plain = new StringBuilder();
    new String(text, view.offset, view.length, StandardCharsets.UTF_8)
        .codePoints()
        .filter(code -> !isVariationSelector(code))
        .forEach(plain::appendCodePoint);
    return new BytesRef(Normalizer.normalize(plain, Normalizer.Form.NFC));
  }
}
