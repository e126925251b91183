package lucenebm25.cache;

import java.io.IOException;
import java.util.Arrays;
import lucenebm25.query.Plan;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.DocAndFloatFeatureBuffer;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.Weight;

/** One term's live documents in all segments, with the scores that Lucene's scorer gave them. */
public final class ScoredPostings implements Comparable<ScoredPostings> {
  /** Ascending, and followed by NO_MORE_DOCS. */
  final int[] documents;

  final float[] scores;
  final int size;
  final float maxScore;

  /** Null for a rare term. */
  final DocumentSet common;

  // At least 2^i documents score floors[i] or more.
  private final float[] floors;

  private ScoredPostings(int[] documents, float[] scores, int size, int maxDoc) {
    this.documents = documents;
    this.scores = scores;
    this.size = size;
    documents[size] = DocIdSetIterator.NO_MORE_DOCS;
    maxScore = max(scores, size);
    floors = floors(scores, size, maxScore);
    common = DocumentSet.ifCommon(documents, size, maxDoc);
  }

  /** From the cache, or decoded into it; null if it has no room. */
  public static ScoredPostings of(Plan plan, Query term) throws IOException {
    ScoredPostings cached = (ScoredPostings) Cache.get(plan.commit, plan.formula, term);
    return cached != null || !Cache.hasRoom(1 << 16) ? cached : decode(plan, term);
  }

  private static ScoredPostings decode(Plan plan, Query term) throws IOException {
    Weight weight = term.createWeight(plan.searcher, ScoreMode.COMPLETE, 1);
    var leaves = plan.commit.reader.leaves();
    ScorerSupplier[] suppliers = new ScorerSupplier[leaves.size()];
    long most = 0;
    for (LeafReaderContext leaf : leaves) {
      suppliers[leaf.ord] = weight.scorerSupplier(leaf);
      most += suppliers[leaf.ord] == null ? 0 : suppliers[leaf.ord].cost();
    }
    int maxDoc = plan.commit.reader.maxDoc();
    long bytes = 8 * most + DocumentSet.bytes(most, maxDoc);
    if (!Cache.hasRoom(bytes)) {
      return null;
    }
    int[] documents = new int[(int) Math.min(most, maxDoc) + 1];
    float[] scores = new float[documents.length];
    int size = 0;
    for (LeafReaderContext leaf : leaves) {
      if (suppliers[leaf.ord] != null) {
        size = append(suppliers[leaf.ord].get(Long.MAX_VALUE), leaf, documents, scores, size);
      }
    }
    ScoredPostings postings = new ScoredPostings(documents, scores, size, maxDoc);
    Cache.put(plan.commit, plan.formula, term, postings, bytes);
    return postings;
  }

  private static int append(
      Scorer scorer, LeafReaderContext leaf, int[] documents, float[] scores, int from)
      throws IOException {
    DocAndFloatFeatureBuffer block = new DocAndFloatFeatureBuffer();
    scorer.iterator().nextDoc();
    for (int size = from; ; size += block.size) {
      scorer.nextDocsAndScores(DocIdSetIterator.NO_MORE_DOCS, leaf.reader().getLiveDocs(), block);
      if (block.size == 0) {
        return size;
      }
      System.arraycopy(block.features, 0, scores, size, block.size);
      for (int i = 0; i < block.size; i++) {
        documents[size + i] = leaf.docBase + block.docs[i];
      }
    }
  }

  private static float max(float[] scores, int size) {
    int max = 0;
    for (int i = 0; i < size; i++) {
      max = Math.max(max, Float.floatToRawIntBits(scores[i]));
    }
    return Float.intBitsToFloat(max);
  }

  /** Scores are not negative, so their bits sort as they do: count them by their leading bits. */
  private static float[] floors(float[] scores, int size, float maxScore) {
    int shift = 16;
    int top = Float.floatToRawIntBits(maxScore) >> shift;
    int[] counts = new int[256];
    for (int i = 0; i < size; i++) {
      counts[Math.min(255, top - (Float.floatToRawIntBits(scores[i]) >> shift))]++;
    }
    float[] floors = new float[32 - Integer.numberOfLeadingZeros(size)];
    for (int bucket = 0, seen = 0, power = 0; bucket < 255; bucket++) {
      for (seen += counts[bucket]; power < floors.length && seen >= 1 << power; power++) {
        floors[power] = Float.intBitsToFloat(top - bucket << shift);
      }
    }
    return floors;
  }

  /** A score that at least k documents reach on this term alone. */
  float floor(int k) {
    int power = 32 - Integer.numberOfLeadingZeros(k - 1);
    return power < floors.length ? floors[power] : 0;
  }

  /** Zero if the document lacks the term. */
  public float scoreOf(int document) {
    if (common != null) {
      return commonScoreOf(document);
    }
    int at = Arrays.binarySearch(documents, 0, size, document);
    return at < 0 ? 0 : scores[at];
  }

  float commonScoreOf(int document) {
    int ifPresent = -common.bit(document);
    // An absent document reads the first score, which is at hand, and masks it out.
    float score = scores[common.placeOf(document) & ifPresent];
    return Float.intBitsToFloat(Float.floatToRawIntBits(score) & ifPresent);
  }

  /** The weakest comes first. */
  @Override
  public int compareTo(ScoredPostings other) {
    return Float.compare(maxScore, other.maxScore);
  }
}
