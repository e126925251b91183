package lucenebm25.page;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lucenebm25.cache.FilterBits;
import lucenebm25.query.Options;
import lucenebm25.query.Plan;
import lucenebm25.read.Commit;
import lucenebm25.util.Operation;
import lucenebm25.words.Words;
import org.apache.lucene.index.MultiBits;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.Bits;

/**
 * The {@code k} words that were most likely meant: completions, then those with the fewest edits,
 * and of those the commonest. Each finds a document that passes the options' filter.
 */
public record Suggestions(
    Commit index, Options options, String written, int edits, boolean unfinished, int k)
    implements Operation {
  private static final class Candidate {
    final String shown;
    final int edits;
    final Set<Term> tokens = new HashSet<>();
    long count;

    Candidate(String shown, int edits) {
      this.shown = shown;
      this.edits = edits;
    }
  }

  @Override
  public Object run() throws IOException {
    Plan plan = new Plan(index, options);
    Map<String, Candidate> byWord = new HashMap<>();
    for (Plan.Field field : unfinished ? plan.searched : List.<Plan.Field>of()) {
      gather(byWord, field, plan.words(field).completions(written));
    }
    for (Plan.Field field : plan.searched) {
      List<Words.Word> near = plan.words(field).near(written, edits);
      near.removeIf(word -> unfinished && word.edits() == 0); // it is its own completion
      gather(byWord, field, near);
    }
    List<Candidate> candidates = new ArrayList<>(byWord.values());
    candidates.sort(
        Comparator.<Candidate>comparingInt(candidate -> candidate.edits)
            .thenComparingLong(candidate -> -candidate.count)
            .thenComparing(candidate -> candidate.shown));
    Bits passing =
        options.filter() == null
            ? MultiBits.getLiveDocs(index.reader)
            : FilterBits.of(index, options.filter());
    List<String> found = new ArrayList<>();
    for (int i = 0; i < candidates.size() && found.size() < k; i++) {
      if (findsAny(candidates.get(i), passing)) {
        found.add(candidates.get(i).shown);
      }
    }
    return found;
  }

  private void gather(Map<String, Candidate> byWord, Plan.Field field, List<Words.Word> words) {
    for (Words.Word word : words) {
      Candidate candidate =
          byWord.computeIfAbsent(word.shown(), shown -> new Candidate(shown, word.edits()));
      if (candidate.edits == word.edits()) {
        candidate.count += word.count();
        candidate.tokens.add(new Term(field.name(), word.token()));
      }
    }
  }

  private boolean findsAny(Candidate candidate, Bits passing) throws IOException {
    for (Term token : candidate.tokens) {
      PostingsEnum postings =
          MultiTerms.getTermPostingsEnum(
              index.reader, token.field(), token.bytes(), PostingsEnum.NONE);
      while (postings != null && postings.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
        if (passing == null || passing.get(postings.docID())) {
          return true;
        }
      }
    }
    return false;
  }
}
