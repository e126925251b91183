package lucenebm25.search;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import lucenebm25.analysis.Analysis;
import lucenebm25.analysis.Phrase;
import lucenebm25.analysis.Text;
import lucenebm25.analysis.Tokens;
import lucenebm25.query.Options;
import lucenebm25.query.Plan;
import lucenebm25.query.UserQuery;
import lucenebm25.read.Commit;
import lucenebm25.util.Operation;
import lucenebm25.util.Utf8;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.automaton.ByteRunAutomaton;

/** Finds a query's matches in a text by analyzing it again, so the index needs no offsets. */
public final class Highlighter {
  private final Plan plan;
  private final List<Wanted> wanted = new ArrayList<>();

  public record FieldText(int field, Text text) {}

  /** See {@link #spans}. */
  public record Highlight(Commit index, Options options, UserQuery query, List<FieldText> texts)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return new Highlighter(new Plan(index, options), query).spans(texts);
    }
  }

  private Highlighter(Plan plan, UserQuery given) throws IOException {
    this.plan = plan;
    Query query = plan.query(given);
    for (Plan.Field field : plan.fields) {
      wanted.add(new Wanted(field.name(), plan.looseCharacters(given, field)));
      query.visit(wanted.getLast());
    }
  }

  /** For each text, the start and end of its matches in turn. */
  List<int[]> spans(List<FieldText> texts) throws IOException {
    List<int[]> all = new ArrayList<>();
    for (FieldText item : texts) {
      int field = item.field();
      try (Analysis.Reader reader = plan.fields.get(field).analysis().forDocuments()) {
        Tokens tokens = reader.read(item.text());
        int[] spans = wanted.get(field).find(tokens, false);
        if (spans.length == 0 && !wanted.get(field).loose.isEmpty()) {
          spans = wanted.get(field).find(tokens, true);
        }
        tokens.toCharacters(spans);
        all.add(spans);
      }
    }
    return all;
  }

  /** What the query looks for in one field. */
  private static final class Wanted extends QueryVisitor {
    private final String field;
    private final Set<BytesRef> loose;
    private final Set<BytesRef> terms = new HashSet<>();
    private final List<Phrase> phrases = new ArrayList<>();
    private final List<ByteRunAutomaton> patterns = new ArrayList<>();

    private long[] matches = new long[16];
    private int count;

    Wanted(String field, Set<BytesRef> loose) {
      this.field = field;
      this.loose = loose;
    }

    @Override
    public QueryVisitor getSubVisitor(Occur occur, Query parent) {
      return occur == Occur.MUST_NOT ? EMPTY_VISITOR : this;
    }

    @Override
    public void consumeTerms(Query query, Term... found) {
      List<BytesRef> own = new ArrayList<>();
      for (Term term : found) {
        if (term.field().equals(field)) {
          own.add(term.bytes());
        }
      }
      // The pieces of a run of Thai share one position, and are marked one by one.
      if (query instanceof PhraseQuery phrase
          && phrase.getSlop() == 0
          && !own.isEmpty()
          && phrase.getPositions()[own.size() - 1] > 0) {
        phrases.add(new Phrase(own, Arrays.stream(phrase.getPositions()).boxed().toList()));
      } else {
        terms.addAll(own);
      }
    }

    @Override
    public void consumeTermsMatching(Query query, String in, Supplier<ByteRunAutomaton> pattern) {
      if (in.equals(field)) {
        patterns.add(pattern.get());
      }
    }

    /** Stray characters of the query's words are marked only {@code ifLoose}: they are noise. */
    int[] find(Tokens tokens, boolean ifLoose) {
      count = 0;
      BytesRef term = new BytesRef();
      for (int token = 0; token < tokens.size; token++) {
        tokens.term(token, term);
        int end =
            terms.contains(term) && (ifLoose || !loose.contains(term)) ? tokens.end(token) : -1;
        for (ByteRunAutomaton pattern : patterns) {
          if (pattern.run(term.bytes, term.offset, term.length)) {
            end = tokens.end(token);
          }
        }
        for (Phrase phrase : phrases) {
          if (phrase.terms().get(0).equals(term)) {
            end = Math.max(end, phrase.endIfAt(tokens, token, tokens.size));
          }
        }
        if (end > tokens.start(token)
            && !(end == tokens.end(token) && markInside(tokens, token, term))) {
          mark(tokens.start(token), withoutSpace(tokens, tokens.start(token), end));
        }
      }
      Arrays.sort(matches, 0, count);
      return merged(matches, count);
    }

    private void mark(int start, int end) {
      matches = ArrayUtil.grow(matches, count + 1);
      matches[count++] = (long) start << 32 | end;
    }

    /** A piece of a run of Thai, Lao, Myanmar or Khmer has the offsets of the whole run. */
    private boolean markInside(Tokens tokens, int token, BytesRef term) {
      int first =
          term.length == 0 || tokens.text == null ? 0 : Utf8.codePoint(term.bytes, term.offset);
      boolean isUnspaced =
          first >= 0xe01 && first <= 0xeff
              || first >= 0x1000 && first <= 0x109f
              || first >= 0x1780 && first <= 0x17dd;
      int before = count;
      for (int at = tokens.start(token);
          isUnspaced && at + term.length <= tokens.end(token);
          at++) {
        if (term.bytesEquals(new BytesRef(tokens.text.bytes, at, term.length))) {
          mark(at, at + term.length);
        }
      }
      return count > before;
    }

    /** A token's span takes in the white space that a char filter removed after it. */
    private static int withoutSpace(Tokens tokens, int start, int end) {
      while (tokens.text != null
          && end > start + 1
          && Character.isWhitespace(tokens.text.bytes[end - 1])) {
        end--;
      }
      return end;
    }

    private static int[] merged(long[] matches, int count) {
      int[] spans = new int[2 * count];
      int size = 0;
      for (int i = 0; i < count; i++) {
        int start = (int) (matches[i] >> 32);
        if (size == 0 || start > spans[size - 1]) {
          spans[size] = start;
          size += 2;
        }
        spans[size - 1] = Math.max(spans[size - 1], (int) matches[i]);
      }
      return Arrays.copyOf(spans, size);
    }
  }
}
