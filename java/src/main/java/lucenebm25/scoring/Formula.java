package lucenebm25.scoring;

import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.search.similarities.Similarity;

/** A scoring formula with its parameters. docs/scoring.md writes each one out. */
public record Formula(Kind kind, double k1, double b, double delta) {
  public enum Kind {
    LUCENE,
    ELASTICSEARCH,
    TEXTBOOK,
    ROBERTSON,
    ATIRE,
    BM25L,
    BM25PLUS,
    BM25F,
    TFIDF
  }

  /** Whether {@link #similarity} computes it. The others go through {@link ExactQuery}. */
  public boolean isLucene() {
    return kind == Kind.LUCENE || kind == Kind.ELASTICSEARCH;
  }

  public Similarity similarity() {
    BM25Similarity bm25 = new BM25Similarity((float) k1, (float) b);
    if (kind != Kind.ELASTICSEARCH) {
      return bm25;
    }
    // Scaling the boost, not the score, is what gives the server's last bit.
    return new Similarity() {
      @Override
      public SimScorer scorer(float boost, CollectionStatistics field, TermStatistics... terms) {
        return bm25.scorer(boost * (1 + bm25.getK1()), field, terms);
      }
    };
  }

  double idf(double documents, double matching) {
    double odds = (documents - matching + 0.5) / (matching + 0.5);
    return switch (kind) {
      case ROBERTSON -> Math.max(0, Math.log(odds));
      case ATIRE, TFIDF -> Math.log(documents / matching);
      case BM25L -> Math.log((documents + 1) / (matching + 0.5));
      case BM25PLUS -> Math.log((documents + 1) / matching);
      case LUCENE, ELASTICSEARCH, TEXTBOOK, BM25F -> Math.log(1 + odds);
    };
  }

  /** The term-frequency part, from a frequency that is already corrected for length. */
  double saturate(double tf) {
    return switch (kind) {
      case TFIDF -> tf;
      case BM25F -> tf / (k1 + tf);
      case BM25L -> (k1 + 1) * (tf + delta) / (k1 + tf + delta);
      case LUCENE, ELASTICSEARCH, TEXTBOOK, ROBERTSON, ATIRE, BM25PLUS ->
          (k1 + 1) * tf / (k1 + tf) + delta;
    };
  }

  // Written out here and in other keys: a record's own versions take tens of milliseconds to link.
  @Override
  public boolean equals(Object other) {
    return other instanceof Formula that
        && kind == that.kind
        && k1 == that.k1
        && b == that.b
        && delta == that.delta;
  }

  @Override
  public int hashCode() {
    return 31 * (31 * kind.ordinal() + Double.hashCode(k1)) + Double.hashCode(b);
  }
}
