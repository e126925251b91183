package lucenebm25.scoring;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import lucenebm25.store.Lengths;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.BytesRef;

/** One term, in one field or (for BM25F) several, scored by a formula on exact lengths. */
public final class ExactQuery extends Query {
  public record Part(String field, double weight, double b) {}

  private final BytesRef term;
  private final List<Part> parts;
  private final Formula formula;
  private final Lengths lengths;

  public ExactQuery(BytesRef term, List<Part> parts, Formula formula, Lengths lengths) {
    this.term = term;
    this.parts = parts;
    this.formula = formula;
    this.lengths = lengths;
  }

  @Override
  public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost)
      throws IOException {
    return new ExactWeight(searcher.getIndexReader(), boost);
  }

  private final class ExactWeight extends Weight {
    private final Formula.Exact exact = formula.exact();
    private final float boost;
    private final double[] averageLengths = new double[parts.size()];
    private final int documents;
    private final int matching;
    private final double idf;

    ExactWeight(IndexReader index, float boost) throws IOException {
      super(ExactQuery.this);
      this.boost = boost;
      List<String> fields = parts.stream().map(Part::field).toList();
      boolean all = exact.countsEmptyDocuments();
      for (int i = 0; i < fields.size(); i++) {
        double count = all ? index.maxDoc() : index.getDocCount(fields.get(i));
        averageLengths[i] = index.getSumTotalTermFreq(fields.get(i)) / count;
      }
      documents = all ? index.maxDoc() : lengths.documentsWithText(index, fields);
      matching = parts.size() == 1 ? index.docFreq(new Term(fields.get(0), term)) : union(index);
      idf = exact.idf(documents, matching);
    }

    private int union(IndexReader index) throws IOException {
      int count = 0;
      for (LeafReaderContext leaf : index.leaves()) {
        DocIdSetIterator any = new ExactScorer(leaf).iterator();
        while (any.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
          count++;
        }
      }
      return count;
    }

    @Override
    public ScorerSupplier scorerSupplier(LeafReaderContext leaf) throws IOException {
      ExactScorer scorer = new ExactScorer(leaf);
      return scorer.iterator().cost() == 0 ? null : new DefaultScorerSupplier(scorer);
    }

    /** Labelled as BM25Similarity labels its own, which is what {@link Explainer} reads. */
    @Override
    public Explanation explain(LeafReaderContext leaf, int document) throws IOException {
      ExactScorer scorer = new ExactScorer(leaf);
      if (scorer.iterator().advance(document) != document) {
        return Explanation.noMatch("no matching term");
      }
      List<Explanation> details = new ArrayList<>();
      details.add(Explanation.match(idf, "idf,"));
      details.add(Explanation.match(matching, "n,"));
      details.add(Explanation.match(documents, "N,"));
      if (parts.size() == 1) {
        details.add(Explanation.match(scorer.postings[0].freq(), "freq,"));
        details.add(Explanation.match(averageLengths[0], "avgdl,"));
      } else {
        details.add(Explanation.match(scorer.correctedFrequency(), "freq,"));
      }
      return Explanation.match(scorer.score(), formula.toString(), details);
    }

    @Override
    public boolean isCacheable(LeafReaderContext leaf) {
      return false;
    }

    private final class ExactScorer extends Scorer {
      private final PostingsEnum[] postings = new PostingsEnum[parts.size()];
      private final Lengths.Reader[] readers = new Lengths.Reader[parts.size()];
      private final DocIdSetIterator any = new Union(postings);

      ExactScorer(LeafReaderContext leaf) throws IOException {
        for (int i = 0; i < postings.length; i++) {
          postings[i] = leaf.reader().postings(new Term(parts.get(i).field(), term));
          readers[i] = postings[i] == null ? null : lengths.reader(leaf, parts.get(i).field());
        }
      }

      double correctedFrequency() throws IOException {
        double sum = 0;
        for (int i = 0; i < postings.length; i++) {
          if (postings[i] != null && postings[i].docID() == docID()) {
            Part part = parts.get(i);
            double correction =
                1 - part.b() + part.b() * readers[i].of(docID()) / averageLengths[i];
            sum += part.weight() * postings[i].freq() / correction;
          }
        }
        return sum;
      }

      @Override
      public float score() throws IOException {
        return (float) (boost * idf * exact.saturate(correctedFrequency()));
      }

      @Override
      public float getMaxScore(int upTo) {
        return Math.nextUp((float) (boost * idf * exact.saturate(1e18)));
      }

      @Override
      public int docID() {
        return any.docID();
      }

      @Override
      public DocIdSetIterator iterator() {
        return any;
      }
    }
  }

  /** The documents of a few postings lists, of which some may be null. */
  private static final class Union extends DocIdSetIterator {
    private final PostingsEnum[] lists;
    private int document = -1;

    Union(PostingsEnum[] lists) {
      this.lists = lists;
    }

    @Override
    public int docID() {
      return document;
    }

    @Override
    public int nextDoc() throws IOException {
      return advance(document + 1);
    }

    @Override
    public int advance(int target) throws IOException {
      document = NO_MORE_DOCS;
      for (PostingsEnum list : lists) {
        if (list != null) {
          if (list.docID() == target - 1) {
            list.nextDoc();
          } else if (list.docID() < target) {
            list.advance(target);
          }
          document = Math.min(document, list.docID());
        }
      }
      return document;
    }

    @Override
    public long cost() {
      long cost = 0;
      for (PostingsEnum list : lists) {
        cost += list == null ? 0 : list.cost();
      }
      return cost;
    }
  }

  @Override
  public void visit(QueryVisitor visitor) {
    for (Part part : parts) {
      if (visitor.acceptField(part.field())) {
        visitor.consumeTerms(this, new Term(part.field(), term));
      }
    }
  }

  @Override
  public String toString(String field) {
    return parts + ":" + term.utf8ToString();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ExactQuery that
        && term.equals(that.term)
        && parts.equals(that.parts)
        && formula.equals(that.formula);
  }

  @Override
  public int hashCode() {
    return Objects.hash(term, parts, formula);
  }
}
