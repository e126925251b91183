package lucenebm25.cache;

/** Document numbers and their scores, best first. */
public record TopHits(int[] documents, float[] scores) {}
