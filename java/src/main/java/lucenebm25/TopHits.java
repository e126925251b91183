package lucenebm25;

/** Document numbers and their scores, best first. */
record TopHits(int[] documents, float[] scores) {}
