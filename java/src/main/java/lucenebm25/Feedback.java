package lucenebm25;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermVectors;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;

/** The terms that documents offer to relevance feedback, chosen as Anserini's RM3 chooses them. */
final class Feedback {
  private static final int LONGEST_TERM = 20;
  private static final Comparator<Map.Entry<BytesRef, Integer>> BY_COUNT_THEN_TERM =
      Map.Entry.<BytesRef, Integer>comparingByValue().reversed().thenComparing(Map.Entry::getKey);

  private final Message request;
  private final IndexReader reader;
  private final List<String> fields;
  private final Map<BytesRef, Integer> documentCounts = new ConcurrentHashMap<>();

  Feedback(Message request) {
    this.request = request;
    reader = Snapshot.of(request).reader;
    fields = request.strings("fields");
  }

  /**
   * Each document's most frequent terms with their counts. They come from its `texts`, one for each
   * field, or else from its term vectors; a document with neither gets null.
   */
  List<Object> terms() throws IOException {
    List<?> documents = request.list(request.has("texts") ? "texts" : "ids");
    Object[] found = new Object[documents.size()];
    AtomicInteger next = new AtomicInteger();
    Parallel.run(
        Math.min(request.integer("threads"), found.length),
        () -> {
          TermVectors vectors = reader.termVectors();
          try (Analysis.Cutter cutter = request.handle("analyzer", Analysis.class).cutter()) {
            for (int i; (i = next.getAndIncrement()) < found.length; ) {
              Map<BytesRef, Integer> counts =
                  documents.get(i) instanceof BytesRef id
                      ? fromVectors(vectors, Documents.find(reader, id))
                      : fromTexts(cutter, (List<?>) documents.get(i));
              found[i] = counts == null ? null : best(counts);
            }
          }
          return null;
        });
    return Arrays.asList(found);
  }

  private Map<BytesRef, Integer> fromVectors(TermVectors vectors, int document) throws IOException {
    Map<BytesRef, Integer> counts = new HashMap<>();
    for (String field : fields) {
      Terms vector = vectors.get(document, field);
      TermsEnum terms = vector == null ? TermsEnum.EMPTY : vector.iterator();
      while (terms.next() != null) {
        counts.merge(BytesRef.deepCopyOf(terms.term()), (int) terms.totalTermFreq(), Integer::sum);
      }
    }
    return counts.isEmpty() ? null : counts;
  }

  private static Map<BytesRef, Integer> fromTexts(Analysis.Cutter cutter, List<?> texts)
      throws IOException {
    Map<BytesRef, Integer> counts = new HashMap<>();
    for (Object text : texts) {
      Tokens tokens = cutter.cut(text);
      for (int token = 0; token < tokens.size; token++) {
        if (isWhole(tokens, token)) {
          counts.merge(BytesRef.deepCopyOf(tokens.term(token)), 1, Integer::sum);
        }
      }
    }
    return counts;
  }

  /** Characters and pairs that only help to find parts of words would crowd out the words. */
  private static boolean isWhole(Tokens tokens, int token) {
    return switch (tokens.role(token)) {
      case Tokens.WORD, Tokens.EXTRA -> true;
      // The pair is the word, unless a longer one follows on its position.
      case Tokens.FIRST_PAIR -> token + 1 == tokens.size || tokens.role(token + 1) != Tokens.EXTRA;
      default -> false;
    };
  }

  private Map<BytesRef, Integer> best(Map<BytesRef, Integer> counts) throws IOException {
    List<Map.Entry<BytesRef, Integer>> words = new ArrayList<>(counts.entrySet());
    words.removeIf(entry -> !isWord(entry.getKey().utf8ToString()));
    // Anserini takes only ASCII terms, which is right for no more than English text.
    long ascii = words.stream().filter(entry -> isAscii(entry.getKey())).count();
    if (request.flag("english") && 2 * ascii > words.size()) {
      words.removeIf(entry -> !isAscii(entry.getKey()));
    }
    words.sort(BY_COUNT_THEN_TERM);
    Map<BytesRef, Integer> best = new LinkedHashMap<>();
    for (int i = 0; i < words.size() && best.size() < request.integer("terms"); i++) {
      int count = documentCount(words.get(i).getKey());
      if (count > 0 && count <= request.integer("most_documents")) {
        best.put(words.get(i).getKey(), words.get(i).getValue());
      }
    }
    return best;
  }

  private int documentCount(BytesRef term) throws IOException {
    Integer count = documentCounts.get(term);
    if (count == null) {
      count = 0;
      for (String field : fields) {
        count = Math.max(count, reader.docFreq(new Term(field, term)));
      }
      documentCounts.put(term, count);
    }
    return count;
  }

  private static boolean isWord(String term) {
    int length = term.codePointCount(0, term.length());
    return (length > 1 || length == 1 && Character.isIdeographic(term.codePointAt(0)))
        && length <= LONGEST_TERM
        && term.codePoints().allMatch(Feedback::isInWord);
  }

  private static boolean isInWord(int character) {
    int type = Character.getType(character);
    return Character.isLetterOrDigit(character)
        || type == Character.NON_SPACING_MARK
        || type == Character.COMBINING_SPACING_MARK;
  }

  private static boolean isAscii(BytesRef term) {
    for (int i = term.offset; i < term.offset + term.length; i++) {
      if (term.bytes[i] < 0) {
        return false;
      }
    }
    return true;
  }
}
