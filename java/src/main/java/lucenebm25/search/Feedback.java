package lucenebm25.search;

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
import lucenebm25.analysis.Analysis;
import lucenebm25.analysis.Text;
import lucenebm25.analysis.Tokens;
import lucenebm25.read.Commit;
import lucenebm25.read.Documents;
import lucenebm25.util.Operation;
import lucenebm25.util.Parallel;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermVectors;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;

/** The terms that documents offer to relevance feedback, chosen as Anserini's RM3 chooses them. */
public final class Feedback {
  private static final int LONGEST_TERM = 20;
  private static final Comparator<Map.Entry<BytesRef, Integer>> BY_COUNT_THEN_TERM =
      Map.Entry.<BytesRef, Integer>comparingByValue().reversed().thenComparing(Map.Entry::getKey);

  private final Request request;
  private final IndexReader reader;
  private final List<String> fields;
  private final Map<BytesRef, Integer> documentCounts = new ConcurrentHashMap<>();

  /** Of {@code ids}, or of {@code texts} if given. See {@link #terms}. */
  public record Request(
      Commit index,
      Analysis analyzer,
      List<String> fields,
      List<BytesRef> ids,
      List<List<Text>> texts,
      int terms,
      int mostDocuments,
      boolean english,
      int threads)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return new Feedback(this).terms();
    }
  }

  private Feedback(Request request) {
    this.request = request;
    reader = request.index().reader;
    fields = request.fields();
  }

  /**
   * Each document's most frequent terms with their counts. They come from its `texts`, one for each
   * field, or else from its term vectors; a document with neither gets null.
   */
  List<Object> terms() throws IOException {
    Object[] found = new Object[(request.texts() == null ? request.ids() : request.texts()).size()];
    AtomicInteger next = new AtomicInteger();
    Parallel.run(
        Math.min(request.threads(), found.length),
        () -> {
          TermVectors vectors = reader.termVectors();
          try (Analysis.Cutter cutter = request.analyzer().cutter()) {
            for (int i; (i = next.getAndIncrement()) < found.length; ) {
              Map<BytesRef, Integer> counts =
                  request.texts() == null
                      ? fromVectors(vectors, Documents.find(reader, request.ids().get(i)))
                      : fromTexts(cutter, request.texts().get(i));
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

  private static Map<BytesRef, Integer> fromTexts(Analysis.Cutter cutter, List<Text> texts)
      throws IOException {
    Map<BytesRef, Integer> counts = new HashMap<>();
    for (Text text : texts) {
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
    if (request.english() && 2 * ascii > words.size()) {
      words.removeIf(entry -> !isAscii(entry.getKey()));
    }
    words.sort(BY_COUNT_THEN_TERM);
    Map<BytesRef, Integer> best = new LinkedHashMap<>();
    for (int i = 0; i < words.size() && best.size() < request.terms(); i++) {
      int count = documentCount(words.get(i).getKey());
      if (count > 0 && count <= request.mostDocuments()) {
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
