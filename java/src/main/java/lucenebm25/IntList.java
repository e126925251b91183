package lucenebm25;

import java.util.Arrays;

/** A growing array of ints. */
final class IntList {
  int[] items = new int[16];
  int size;

  void add(int item) {
    reserve(1);
    items[size++] = item;
  }

  void reserve(int more) {
    if (size + more > items.length) {
      items = Arrays.copyOf(items, Math.max(size + more, 2 * size));
    }
  }
}
