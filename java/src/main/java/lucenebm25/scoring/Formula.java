package lucenebm25.scoring;

import java.io.IOException;
import java.util.Map;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.search.similarities.LMDirichletSimilarity;
import org.apache.lucene.search.similarities.LMJelinekMercerSimilarity;
import org.apache.lucene.search.similarities.RawTFSimilarity;
import org.apache.lucene.search.similarities.Similarity;
import org.apache.lucene.util.BytesRef;

/**
 * A scoring model with its parameters. This file and scoring.py are all that know the models, and
 * docs/scoring.md writes each one out.
 *
 * @param parameters those that the model has, by their names in Python
 */
public record Formula(Kind kind, Map<String, Double> parameters) {
  public enum Kind {
    LUCENE,
    ELASTICSEARCH,
    BM25QS,
    QLD,
    QLJM,
    IMPACT,
    TEXTBOOK,
    BM25S,
    ROBERTSON,
    ATIRE,
    BM25L,
    BM25PLUS,
    BM25F,
    TFIDF
  }

  /** A term's score on exact lengths is its IDF times the saturated, corrected frequency. */
  record Exact(Kind kind, double k1, double delta) {
    double idf(double documents, double matching) {
      double odds = (documents - matching + 0.5) / (matching + 0.5);
      return switch (kind) {
        case TEXTBOOK, BM25S, BM25F -> Math.log(1 + odds);
        case ROBERTSON -> Math.max(0, Math.log(odds));
        case ATIRE, TFIDF -> Math.log(documents / matching);
        case BM25L -> Math.log((documents + 1) / (matching + 0.5));
        case BM25PLUS -> Math.log((documents + 1) / matching);
        case LUCENE, ELASTICSEARCH, BM25QS, QLD, QLJM, IMPACT -> throw new IllegalStateException();
      };
    }

    double saturate(double tf) {
      return switch (kind) {
        case TFIDF -> tf;
        case BM25S, BM25F -> tf / (k1 + tf);
        case BM25L -> (k1 + 1) * (tf + delta) / (k1 + tf + delta);
        case TEXTBOOK, ROBERTSON, ATIRE, BM25PLUS -> (k1 + 1) * tf / (k1 + tf) + delta;
        case LUCENE, ELASTICSEARCH, BM25QS, QLD, QLJM, IMPACT -> throw new IllegalStateException();
      };
    }

    boolean countsEmptyDocuments() {
      return kind == Kind.BM25S;
    }
  }

  public double k1() {
    return parameter("k1");
  }

  public double b() {
    return parameter("b");
  }

  private double parameter(String name) {
    return parameters.getOrDefault(name, 0.0);
  }

  /** Whether {@link #similarity} computes it. The others go through {@link ExactQuery}. */
  public boolean isLucene() {
    return switch (kind) {
      case LUCENE, ELASTICSEARCH, BM25QS, QLD, QLJM, IMPACT -> true;
      case TEXTBOOK, BM25S, ROBERTSON, ATIRE, BM25L, BM25PLUS, BM25F, TFIDF -> false;
    };
  }

  Exact exact() {
    return new Exact(kind, k1(), parameter("delta"));
  }

  /** For an exact formula, what scores phrases. */
  public Similarity similarity() {
    return switch (kind) {
      case ELASTICSEARCH -> timesK1PlusOne(bm25());
      case QLD -> new LMDirichletSimilarity((float) parameter("mu"));
      case QLJM -> new LMJelinekMercerSimilarity((float) parameter("lambda_"));
      case IMPACT -> new RawTFSimilarity();
      case LUCENE, BM25QS, TEXTBOOK, BM25S, ROBERTSON, ATIRE, BM25L, BM25PLUS, BM25F, TFIDF ->
          bm25();
    };
  }

  private BM25Similarity bm25() {
    return new BM25Similarity((float) k1(), (float) b());
  }

  /** Scaling the boost, not the score, is what gives the server's last bit. */
  private static Similarity timesK1PlusOne(BM25Similarity bm25) {
    return new Similarity() {
      @Override
      public SimScorer scorer(float boost, CollectionStatistics field, TermStatistics... terms) {
        return bm25.scorer(boost * (1 + bm25.getK1()), field, terms);
      }
    };
  }

  /** Turns the counts of a query's terms into their weights, in place. */
  public void weigh(Map<BytesRef, Float> counts, IndexReader index, String field)
      throws IOException {
    Double k3 = parameters.get("k3");
    if (k3 != null) {
      counts.replaceAll((term, count) -> (float) ((k3 + 1) * count / (k3 + count)));
    } else if (kind == Kind.BM25QS && index.getDocCount(field) > 0) {
      weighAsADocument(counts, index, field);
    }
  }

  /** Anserini's query-side BM25, with its roundings. */
  private void weighAsADocument(Map<BytesRef, Float> counts, IndexReader index, String field)
      throws IOException {
    int documents = index.getDocCount(field);
    float length = 0;
    for (float count : counts.values()) {
      length += count;
    }
    float average = (float) index.getSumTotalTermFreq(field) / documents;
    float b = (float) b();
    float halfway = (float) k1() * (1 - b + b * (length / average));
    for (Map.Entry<BytesRef, Float> term : counts.entrySet()) {
      int matching = index.docFreq(new Term(field, term.getKey()));
      float idf = (float) Math.log(1 + (documents - matching + 0.5) / (matching + 0.5));
      term.setValue(idf * (term.getValue() / (term.getValue() + halfway)));
    }
  }

  // Written out here and in other keys: a record's own versions take tens of milliseconds to link.
  @Override
  public boolean equals(Object other) {
    return this == other
        || other instanceof Formula that && kind == that.kind && parameters.equals(that.parameters);
  }

  @Override
  public int hashCode() {
    return 31 * kind.ordinal() + parameters.hashCode();
  }
}
