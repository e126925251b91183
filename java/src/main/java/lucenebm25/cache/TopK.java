package lucenebm25.cache;

import java.util.Arrays;

/**
 * Keeps the k best hits by score, then id. Each is one long that sorts as the hit does. They gather
 * in a buffer that is cut back to k when full, which is cheaper than a heap for a large k.
 */
final class TopK {
  private long[] keys = new long[0];
  private IdOrder order;
  private int k;
  private int capacity;
  private int size;
  private long floor;

  /** Starts a query whose k-th hit is known to score {@code least} or more. */
  void reset(IdOrder idOrder, int wanted, float least) {
    order = idOrder;
    k = wanted;
    capacity = k + Math.max(8, k / 2);
    if (keys.length < capacity || keys.length > 1 << 16) {
      keys = new long[capacity];
    }
    size = 0;
    floor = (long) Float.floatToRawIntBits(least) << 32;
  }

  /** No lower score can still enter. */
  float least() {
    return Float.intBitsToFloat((int) (floor >> 32));
  }

  void add(int document, float score) {
    long key = (long) Float.floatToRawIntBits(score) << 32;
    key |= Integer.MAX_VALUE - order.rankOfDocument[document];
    keys[size] = key;
    size += (int) (floor - key - 1 >>> 63);
    if (size == capacity) {
      cutToK();
    }
  }

  /** Quickselect, with a partition that has no branch to mispredict. */
  private void cutToK() {
    long[] all = keys;
    int low = 0;
    int high = size - 1;
    while (low < high) {
      int middle = low + (int) ((high - low) * (all[low] * 0x9e3779b97f4a7c15L >>> 48) >> 16);
      long pivot = all[middle];
      all[middle] = all[high];
      int greater = low;
      for (int i = low; i < high; i++) {
        long key = all[i];
        all[i] = all[greater];
        all[greater] = key;
        greater += (int) (pivot - key >>> 63);
      }
      all[high] = all[greater];
      all[greater] = pivot;
      if (greater < k - 1) {
        low = greater + 1;
      } else if (greater > k - 1) {
        high = greater - 1;
      } else {
        break;
      }
    }
    size = k;
    floor = all[k - 1];
  }

  /** The hits, with their documents numbered from {@code base}. */
  TopHits finish(int base) {
    if (size > k) {
      cutToK();
    }
    Arrays.sort(keys, 0, size);
    int[] documents = new int[size];
    float[] scores = new float[size];
    for (int i = 0; i < size; i++) {
      long key = keys[size - 1 - i];
      documents[i] = base + order.documentOfRank[Integer.MAX_VALUE - (int) key];
      scores[i] = Float.intBitsToFloat((int) (key >> 32));
    }
    order = null;
    return new TopHits(documents, scores);
  }
}
