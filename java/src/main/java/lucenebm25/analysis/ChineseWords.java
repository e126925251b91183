package lucenebm25.analysis;

import java.util.Arrays;
import java.util.Set;
import lucenebm25.util.Utf8;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;

/**
 * Groups a text's CJK characters into words, and gives its tokens the roles that follow. Han words
 * are jieba's. Kana and Hangul have no segmenter, so a stretch of one script counts as a word.
 */
public final class ChineseWords {
  private enum Script {
    NONE,
    SEGMENTED,
    RARE_HAN,
    HIRAGANA,
    KATAKANA,
    HANGUL
  }

  private static final int LONGEST_TOKEN = 255;

  private final Set<BytesRef> stopwords;
  private final boolean addsWords;
  private final BytesRef view = new BytesRef();
  private final BytesRefBuilder word = new BytesRefBuilder();
  private Tokens tokens;
  private int limit;
  private BytesRef segmented;
  private int segmentedAt;

  /** With {@code addsWords}, each of jieba's words of three or more characters is a token too. */
  ChineseWords(Set<BytesRef> stopwords, boolean addsWords) {
    this.stopwords = stopwords;
    this.addsWords = addsWords;
  }

  public static boolean isCjk(int code) {
    return script(code) != Script.NONE;
  }

  private static Script script(int code) {
    if (code < 0x3005) {
      return Script.NONE;
    } else if (code >= 0x4e00 && code <= 0x9fd5) {
      return Script.SEGMENTED; // jieba's range, as in analysis/chinese.py
    } else if (code >= 0x3041 && code <= 0x3096 || code == 0x309d || code == 0x309e) {
      return Script.HIRAGANA;
    } else if (code >= 0x30a1 && code <= 0x30fe && code != 0x30fb) {
      return Script.KATAKANA;
    } else if (code >= 0xac00 && code <= 0xd7a3) {
      return Script.HANGUL;
    }
    return code == 0x3005 || Character.isIdeographic(code) ? Script.RARE_HAN : Script.NONE;
  }

  /** {@code words} holds jieba's words in order, with ASCII between them. */
  void group(Tokens ofText, BytesRef words) {
    tokens = ofText;
    limit = tokens.size;
    segmented = words;
    segmentedAt = words.offset;
    // The tokens are written again after their own end, and then moved to the front.
    for (int token = 0; token < limit; ) {
      if (tokens.role(token) == Tokens.CHARACTER) {
        token = groupRun(token);
      } else {
        tokens.repeat(token, tokens.role(token++));
      }
    }
    tokens.removeFirst(limit);
    segmented = null;
  }

  /** In a run, every character but the last is followed by its pair with the next. */
  private boolean hasPair(int character) {
    return character + 2 < limit && tokens.role(character + 1) == Tokens.NEXT_PAIR;
  }

  private int groupRun(int start) {
    int first = start;
    int last = lastOfWord(first);
    boolean isDropped = isStopword(first, last);
    while (hasPair(last)) {
      int nextLast = lastOfWord(last + 2);
      boolean nextIsDropped = isStopword(last + 2, nextLast);
      if (!isDropped) {
        addWord(first, last, !nextIsDropped);
      }
      first = last + 2;
      last = nextLast;
      isDropped = nextIsDropped;
    }
    if (!isDropped) {
      addWord(first, last, false);
    }
    return last + 1;
  }

  private Script scriptAt(int character) {
    tokens.term(character, view);
    Script script = script(Utf8.codePoint(view.bytes, view.offset));
    // The default folds hiragana, which ends a word of katakana all the same.
    boolean wasHiragana =
        script == Script.KATAKANA
            && tokens.start(character) < tokens.end(character)
            && script(Utf8.codePoint(tokens.text.bytes, tokens.start(character)))
                == Script.HIRAGANA;
    return wasHiragana ? Script.HIRAGANA : script;
  }

  private int lastOfWord(int first) {
    Script script = scriptAt(first);
    int last = first;
    if (script == Script.SEGMENTED) {
      return lastOfJiebasWord(first);
    }
    while (script != Script.RARE_HAN && hasPair(last) && scriptAt(last + 2) == script) {
      last += 2;
    }
    return last;
  }

  /** A character that is not the next in jieba's words, such as a folded radical, stands alone. */
  private int lastOfJiebasWord(int first) {
    int end = segmented.offset + segmented.length;
    while (segmentedAt < end && segmented.bytes[segmentedAt] >= 0) {
      segmentedAt++;
    }
    int last = first;
    if (takes(first, end)) {
      while (hasPair(last) && takes(last + 2, end)) {
        last += 2;
      }
    }
    return last;
  }

  private boolean takes(int character, int end) {
    tokens.term(character, view);
    boolean isNext =
        segmentedAt + 3 <= end
            && view.length >= 3
            && Arrays.equals(
                view.bytes,
                view.offset,
                view.offset + 3,
                segmented.bytes,
                segmentedAt,
                segmentedAt + 3);
    segmentedAt += isNext ? 3 : 0;
    return isNext;
  }

  private BytesRef spelled(int first, int last) {
    word.clear();
    for (int character = first; character <= last; character += 2) {
      word.append(tokens.term(character, view));
    }
    return word.get();
  }

  private boolean isStopword(int first, int last) {
    return !stopwords.isEmpty() && stopwords.contains(spelled(first, last));
  }

  private void addWord(int first, int last, boolean joinsNext) {
    // A shorter word is there already, as a character or a pair.
    int length = (last - first) / 2 + 1;
    boolean isWorthAToken =
        addsWords && length > 2 && length <= LONGEST_TOKEN && scriptAt(first) == Script.SEGMENTED;
    for (int at = first; at <= last; at += 2) {
      tokens.repeat(at, length == 1 ? Tokens.WORD : Tokens.CHARACTER);
      if (at < last) {
        tokens.repeat(at + 1, at == first ? Tokens.FIRST_PAIR : Tokens.NEXT_PAIR);
      } else if (joinsNext) {
        tokens.repeat(at + 1, Tokens.PAIR_ACROSS_WORDS);
      }
      if (at == first && isWorthAToken) {
        tokens.add(
            spelled(first, last),
            tokens.position(first),
            tokens.start(first),
            tokens.end(last),
            Tokens.EXTRA);
      }
    }
  }
}
