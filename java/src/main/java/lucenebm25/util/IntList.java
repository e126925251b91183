package lucenebm25.util;

import java.util.Arrays;

/** A growing array of ints. */
public final class IntList {
  public int[] items = new int[16];
  public int size;

  public void add(int item) {
    reserve(1);
    items[size++] = item;
  }

  public void reserve(int more) {
    if (size + more > items.length) {
      items = Arrays.copyOf(items, Math.max(size + more, 2 * size));
    }
  }
}
