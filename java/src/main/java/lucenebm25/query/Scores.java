package lucenebm25.query;

import java.io.IOException;
import lucenebm25.read.Documents;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.Weight;

/** Scores chosen documents, without a search. They must be asked for in ascending order. */
public final class Scores {
  private final IndexReader reader;
  private final Weight weight;
  private LeafReaderContext leaf;
  private Scorer scorer;
  private DocIdSetIterator matches;

  public Scores(IndexReader reader, Weight weight) {
    this.reader = reader;
    this.weight = weight;
  }

  /** Null for a document that does not match. */
  public Float of(int document) throws IOException {
    if (leaf == null || document >= leaf.docBase + leaf.reader().maxDoc()) {
      leaf = Documents.leafOf(reader, document);
      scorer = weight.scorer(leaf);
      matches = scorer == null ? DocIdSetIterator.empty() : scorer.iterator();
    }
    int target = document - leaf.docBase;
    int found = matches.docID() < target ? matches.advance(target) : matches.docID();
    return found == target ? scorer.score() : null;
  }
}
