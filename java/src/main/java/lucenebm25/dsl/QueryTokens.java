package lucenebm25.dsl;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import lucenebm25.analysis.Analysis;
import lucenebm25.util.Failure;
import lucenebm25.util.Operation;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CachingTokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.shingle.FixedShingleFilter;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionLengthAttribute;
import org.apache.lucene.analysis.tokenattributes.TermToBytesRefAttribute;
import org.apache.lucene.index.Term;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.graph.GraphTokenStreamFiniteStrings;

/** The tokens of a query's text, and the ways through them where they form a graph. */
public final class QueryTokens {
  private static final int MOST_PATHS = 1024;

  /**
   * Answers with the parts of Python's Cut, or null if the analyzer is not Lucene's own. With
   * {@code shingles} above 1, the tokens are joined that many at a time.
   */
  public record Cut(
      Analysis analyzer,
      String text,
      boolean phrase,
      int shingles,
      boolean wholePaths,
      boolean anyGraph)
      implements Operation {
    @Override
    public Object run() throws IOException {
      Analyzer own = phrase ? analyzer.quoteAnalyzer() : analyzer.searchAnalyzer();
      return own == null ? null : cut(own, this);
    }

    private boolean allowsGraph() {
      return anyGraph || (phrase ? analyzer.allowsGraphPhrases() : analyzer.allowsGraphQueries());
    }
  }

  /** A text in the case and form of the analyzer's terms. */
  public record Normalize(Analysis analyzer, String text) implements Operation {
    @Override
    public Object run() {
      Analyzer own = analyzer.searchAnalyzer();
      return own == null ? analyzer.normalize(text) : own.normalize("", text);
    }
  }

  private QueryTokens() {}

  private static List<Object> cut(Analyzer analyzer, Cut request) throws IOException {
    TokenStream source = analyzer.tokenStream("", request.text);
    if (request.shingles > 1) {
      source = new FixedShingleFilter(source, request.shingles, " ", "");
    }
    try (TokenStream tokens = new CachingTokenFilter(source)) {
      PositionLengthAttribute length = tokens.addAttribute(PositionLengthAttribute.class);
      OffsetAttribute offsets = tokens.addAttribute(OffsetAttribute.class);
      boolean isGraph = false;
      int count = 0;
      int lastEnd = 0;
      for (tokens.reset(); tokens.incrementToken(); count++) {
        isGraph |= request.allowsGraph() && length.getPositionLength() > 1;
        lastEnd = offsets.endOffset();
      }
      tokens.end();
      boolean isOpen = lastEnd == offsets.endOffset();
      tokens.reset();
      List<Object> flat = path(tokens);
      if (!isGraph || count == 1) {
        return List.of(flat, isOpen, List.of(), List.of());
      }
      tokens.reset();
      GraphTokenStreamFiniteStrings graph = new GraphTokenStreamFiniteStrings(tokens);
      List<Object> whole = request.wholePaths ? paths(graph.getFiniteStrings()) : List.of();
      return List.of(flat, isOpen, stretches(graph), whole);
    }
  }

  /** Between the points that all paths cross: the several ways, or else the terms of one step. */
  private static List<Object> stretches(GraphTokenStreamFiniteStrings graph) throws IOException {
    List<Object> stretches = new ArrayList<>();
    int[] points = graph.articulationPoints();
    for (int i = 0; i <= points.length; i++) {
      int start = i == 0 ? 0 : points[i - 1];
      if (graph.hasSidePath(start)) {
        int end = i == points.length ? -1 : points[i];
        stretches.add(List.of(paths(graph.getFiniteStrings(start, end)), List.of()));
      } else {
        List<BytesRef> terms = new ArrayList<>();
        for (Term term : graph.getTerms("", start)) {
          terms.add(term.bytes());
        }
        stretches.add(List.of(List.of(), terms));
      }
    }
    return stretches;
  }

  private static List<Object> paths(Iterator<TokenStream> streams) throws IOException {
    List<Object> paths = new ArrayList<>();
    while (streams.hasNext()) {
      if (paths.size() == MOST_PATHS) {
        throw Failure.input("the query's synonyms give it more than " + MOST_PATHS + " readings");
      }
      paths.add(path(streams.next()));
    }
    return paths;
  }

  /** The terms at each position, and the positions. */
  private static List<Object> path(TokenStream tokens) throws IOException {
    TermToBytesRefAttribute term = tokens.getAttribute(TermToBytesRefAttribute.class);
    PositionIncrementAttribute step = tokens.addAttribute(PositionIncrementAttribute.class);
    List<List<BytesRef>> terms = new ArrayList<>();
    List<Integer> positions = new ArrayList<>();
    while (tokens.incrementToken()) {
      if (terms.isEmpty() || step.getPositionIncrement() > 0) {
        int last = positions.isEmpty() ? -1 : positions.getLast();
        positions.add(last + Math.max(1, step.getPositionIncrement()));
        terms.add(new ArrayList<>());
      }
      terms.getLast().add(BytesRef.deepCopyOf(term.getBytesRef()));
    }
    return List.of(terms, positions);
  }
}
