package lucenebm25.cache;

/**
 * Documents as bits, with running counts that give each one's place among them in constant time.
 */
public record DocumentSet(long[] words, int[] countsBefore) {
  /** Of the first {@code size} documents, in any order. */
  public static DocumentSet of(int[] documents, int size, int maxDoc) {
    long[] words = new long[(maxDoc >> 6) + 1];
    for (int i = 0; i < size; i++) {
      words[documents[i] >> 6] |= 1L << documents[i];
    }
    int[] before = new int[words.length + 1];
    for (int word = 0; word < words.length; word++) {
      before[word + 1] = before[word] + Long.bitCount(words[word]);
    }
    return new DocumentSet(words, before);
  }

  /** Null for a term so rare that its list of documents serves better. */
  static DocumentSet ifCommon(int[] documents, int size, int maxDoc) {
    return size > maxDoc / 128 ? of(documents, size, maxDoc) : null;
  }

  /** The memory that {@link #ifCommon} takes. */
  static long bytes(long size, int maxDoc) {
    return size > maxDoc / 128 ? maxDoc / 5 : 0;
  }

  int bit(int document) {
    return (int) (words[document >> 6] >>> document & 1);
  }

  public int placeOf(int document) {
    return countsBefore[document >> 6] + Long.bitCount(words[document >> 6] & (1L << document) - 1);
  }

  public int[] ascending() {
    int[] documents = new int[countsBefore[words.length]];
    for (int word = 0, size = 0; word < words.length; word++) {
      for (long left = words[word]; left != 0; left &= left - 1) {
        documents[size++] = word << 6 | Long.numberOfTrailingZeros(left);
      }
    }
    return documents;
  }
}
