package lucenebm25.analysis;

import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.util.BytesRef;

/** Terms at fixed distances from the first. */
public record Phrase(List<BytesRef> terms, List<Integer> distances) {
  /** The tokens that a text has in any context. CJK pairs replace their characters. */
  public static Phrase of(Tokens tokens) {
    List<BytesRef> terms = new ArrayList<>();
    List<Integer> distances = new ArrayList<>();
    int pairEnd = -1;
    for (int token = 0; token < tokens.size; token++) {
      boolean startsPair = token + 1 < tokens.size && isPair(tokens.role(token + 1));
      boolean alone = tokens.role(token) <= Tokens.CHARACTER && !startsPair;
      if (isPair(tokens.role(token))) {
        pairEnd = tokens.position(token) + 1;
      } else if (!alone || tokens.position(token) == pairEnd) {
        continue;
      }
      terms.add(BytesRef.deepCopyOf(tokens.term(token)));
      distances.add(tokens.position(token) - tokens.position(0));
    }
    return new Phrase(terms, distances);
  }

  private static boolean isPair(int role) {
    return role >= Tokens.FIRST_PAIR && role <= Tokens.PAIR_ACROSS_WORDS;
  }

  /** The end offset of this phrase if it starts with the given token, otherwise -1. */
  public int endIfAt(Tokens tokens, int first, int limit) {
    int token = first;
    for (int i = 1; i < terms.size(); i++) {
      int position = tokens.position(first) + distances.get(i);
      while (tokens.position(token) != position || !tokens.term(token).equals(terms.get(i))) {
        if (++token == limit || tokens.position(token) > position) {
          return -1;
        }
      }
    }
    return tokens.end(token);
  }
}
