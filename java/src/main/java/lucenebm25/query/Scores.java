package lucenebm25.query;

import java.io.IOException;
import lucenebm25.read.Documents;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.Weight;

/** Scores chosen documents, without a search. */
public final class Scores {
  private Scores() {}

  /** Null for a document that does not match. */
  public static Float[] of(IndexReader reader, Weight weight, int... documents) throws IOException {
    Float[] scores = new Float[documents.length];
    LeafReaderContext leaf = null;
    Scorer scorer = null;
    DocIdSetIterator matches = null;
    for (long entry : Documents.ascending(documents)) {
      int document = (int) (entry >> 32);
      if (leaf == null || document >= leaf.docBase + leaf.reader().maxDoc()) {
        leaf = Documents.leafOf(reader, document);
        scorer = weight.scorer(leaf);
        matches = scorer == null ? DocIdSetIterator.empty() : scorer.iterator();
      }
      int target = document - leaf.docBase;
      if ((matches.docID() < target ? matches.advance(target) : matches.docID()) == target) {
        scores[(int) entry] = scorer.score();
      }
    }
    return scores;
  }
}
