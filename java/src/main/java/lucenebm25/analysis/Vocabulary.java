package lucenebm25.analysis;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lucenebm25.analysis.chain.Folding;
import lucenebm25.util.Failure;
import lucenebm25.util.Utf8;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;

/**
 * The analyzer options that stack more tokens on a text's own: user words, codes, synonyms and word
 * n-grams. They only ever add, so whatever could be found without them still can.
 */
final class Vocabulary {
  private static final Pattern CODE =
      Pattern.compile("(?:(?<![\\w.\\x80-\\xff])\\.(?=[A-Z]))?\\w++(?:[-./]\\w++)*+[+#]{0,2}");
  private static final Pattern CODE_PART = Pattern.compile("[a-z]+|[0-9]+");

  private static final class Node {
    final Map<Integer, Node> next = new HashMap<>(2);
    BytesRef word;
  }

  private record Synonym(Phrase phrase, BytesRef alias, boolean inQueries) {}

  private final Node userWords = new Node();
  private final Map<BytesRef, List<Synonym>> synonymsByFirstTerm = new HashMap<>();
  private final boolean codes;
  private final int ngrams;

  private final boolean folds;

  /** With {@code folds}, user words are found in any width or script; they come folded. */
  Vocabulary(List<String> words, boolean codes, int ngrams, boolean folds) {
    this.folds = folds;
    this.codes = codes;
    this.ngrams = ngrams;
    for (String word : words) {
      Node node = userWords;
      StringBuilder lower = new StringBuilder();
      for (int code : word.codePoints().map(Character::toLowerCase).toArray()) {
        lower.appendCodePoint(code);
        node = node.next.computeIfAbsent(code, absent -> new Node());
      }
      node.word = new BytesRef(lower);
    }
  }

  boolean isEmpty() {
    return userWords.next.isEmpty() && synonymsByFirstTerm.isEmpty() && !codes && ngrams == 1;
  }

  /** Its tokens must stand for all of a synonym: "c" would make one of every C for "C++". */
  private static Phrase whole(Tokens member) {
    BytesRef text = member.text;
    if (text == null) {
      return Phrase.of(member);
    }
    boolean hasStart = false;
    boolean hasEnd = false;
    BytesRef userWord = null;
    for (int token = 0; token < member.size; token++) {
      boolean starts = member.start(token) == text.offset;
      boolean ends = member.end(token) == text.offset + text.length;
      if (member.role(token) < Tokens.EXTRA) {
        hasStart |= starts;
        hasEnd |= ends;
      } else if (member.role(token) == Tokens.EXTRA && starts && ends) {
        userWord = BytesRef.deepCopyOf(member.term(token));
      }
    }
    if (hasStart && hasEnd) {
      return Phrase.of(member);
    } else if (userWord == null) {
      throw Failure.input(
          "the analyzer drops part of the synonym '"
              + text.utf8ToString()
              + "'; make it a user word");
    }
    return new Phrase(List.of(userWord), List.of(0));
  }

  void addSynonym(Tokens member, BytesRef alias, boolean inQueries) {
    Phrase phrase = whole(member);
    if (phrase.terms().isEmpty()) {
      return;
    }
    List<Synonym> synonyms =
        synonymsByFirstTerm.computeIfAbsent(phrase.terms().get(0), absent -> new ArrayList<>());
    if (!synonyms.contains(new Synonym(phrase, alias, inQueries))) {
      synonyms.add(new Synonym(phrase, alias, inQueries));
    }
  }

  void extend(Tokens tokens, boolean isQuery) {
    int limit = tokens.size;
    if (tokens.text != null && !userWords.next.isEmpty()) {
      addUserWords(new Stacker(tokens, limit));
    }
    if (tokens.text != null && codes) {
      addCodes(new Stacker(tokens, limit));
    }
    if (!synonymsByFirstTerm.isEmpty()) {
      addAliases(tokens, limit, isQuery);
    }
    if (ngrams > 1) {
      addNgrams(tokens, limit);
    }
    if (tokens.size > limit) {
      tokens.sort();
    }
  }

  /** Stacks terms, given in order of their offsets, on the tokens that start where they do. */
  private static final class Stacker {
    final Tokens tokens;
    private final int limit;
    private int token;

    Stacker(Tokens tokens, int limit) {
      this.tokens = tokens;
      this.limit = limit;
    }

    void add(BytesRef term, int start, int end) {
      while (token < limit
          && (tokens.end(token) <= start || tokens.role(token) > Tokens.CHARACTER)) {
        token++;
      }
      for (int same = token; same < limit && tokens.start(same) == start; same++) {
        if (tokens.term(same).equals(term)) {
          return;
        }
      }
      int position = token < limit ? tokens.position(token) : tokens.nextPosition;
      tokens.add(term, position, start, end, Tokens.EXTRA);
    }
  }

  private static boolean isLatinLike(int code) {
    return Character.isLetterOrDigit(code) && !ChineseWords.isCjk(code);
  }

  private void addUserWords(Stacker stacker) {
    byte[] text = stacker.tokens.text.bytes;
    int end = stacker.tokens.text.offset + stacker.tokens.text.length;
    boolean inWord = false;
    for (int start = stacker.tokens.text.offset; start < end; start += Utf8.width(text[start])) {
      boolean letter = isLatinLike(Utf8.codePoint(text, start));
      if (!(inWord && letter)) {
        addUserWordsAt(stacker, text, start, end);
      }
      inWord = letter;
    }
  }

  private int folded(int code) {
    return folds && code >= 0x80 ? Folding.single(code) : code;
  }

  private void addUserWordsAt(Stacker stacker, byte[] text, int start, int end) {
    Node node = userWords;
    for (int at = start, previous = 0; at < end; ) {
      int code = Character.toLowerCase(folded(Utf8.codePoint(text, at)));
      at += Utf8.width(text[at]);
      if (Character.isWhitespace(code) || Character.isSpaceChar(code)) {
        code = ' ';
        if (previous == ' ') {
          continue;
        }
      }
      previous = code;
      if ((node = node.next.get(code)) == null) {
        return;
      }
      if (node.word != null
          && !(at < end && isLatinLike(code) && isLatinLike(Utf8.codePoint(text, at)))) {
        stacker.add(node.word, start, at);
      }
    }
  }

  private static void addCodes(Stacker stacker) {
    BytesRef text = stacker.tokens.text;
    // One character for each byte, so that the matcher's offsets are ours.
    String bytes = new String(text.bytes, text.offset, text.length, StandardCharsets.ISO_8859_1);
    for (Matcher match = CODE.matcher(bytes); match.find(); ) {
      String code = match.group().toLowerCase(Locale.ROOT);
      if (code.length() > 255 || CODE_PART.matcher(code).matches()) {
        continue;
      }
      int start = text.offset + match.start();
      stacker.add(new BytesRef(code), start, start + code.length());
      for (Matcher part = CODE_PART.matcher(code); part.find(); ) {
        stacker.add(new BytesRef(part.group()), start + part.start(), start + part.end());
      }
    }
  }

  private void addAliases(Tokens tokens, int limit, boolean isQuery) {
    for (int token = 0, size = tokens.size; token < size; token++) {
      for (Synonym synonym : synonymsByFirstTerm.getOrDefault(tokens.term(token), List.of())) {
        boolean isStacked = tokens.role(token) >= Tokens.EXTRA;
        if (isStacked && synonym.phrase().terms().size() > 1 || isQuery && !synonym.inQueries()) {
          continue;
        }
        int end = synonym.phrase().endIfAt(tokens, token, limit);
        if (end >= 0) {
          tokens.add(
              synonym.alias(), tokens.position(token), tokens.start(token), end, Tokens.ALIAS);
        }
      }
    }
  }

  private void addNgrams(Tokens tokens, int limit) {
    BytesRefBuilder ngram = new BytesRefBuilder();
    for (int token = 0; token < limit; token++) {
      if (tokens.role(token) != Tokens.WORD) {
        continue;
      }
      ngram.copyBytes(tokens.term(token));
      int position = tokens.position(token);
      for (int next = token + 1, words = 1; next < limit && words < ngrams; next++) {
        if (tokens.role(next) == Tokens.WORD && tokens.position(next) == position + words) {
          ngram.append((byte) ' ');
          ngram.append(tokens.term(next));
          tokens.add(ngram.get(), position, tokens.start(token), tokens.end(next), Tokens.EXTRA);
          words++;
        } else if (tokens.position(next) > position + words) {
          break;
        }
      }
    }
  }
}
