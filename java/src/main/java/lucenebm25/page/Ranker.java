package lucenebm25.page;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import lucenebm25.columns.Column;
import lucenebm25.columns.Value;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.Bits;

/**
 * Keeps the first matches of one segment that come after a cursor. A candidate is one long: its
 * score's bits above its document.
 */
final class Ranker {
  /** A hit with its value for each key, and the value that it is collapsed by, if any. */
  record Row(int document, float score, List<Value> values, Value group) {}

  private static final long NONE = -1;

  private final LeafReaderContext leaf;
  private final List<SortKey> keys;
  private final int depth;

  // By key; null for the score.
  private final Column[] columns;
  private final int[][] places;

  // The cursor for each key, in halves: 2p + 1 is at the place p, and 2p just before it.
  private final long[] cursor;

  private final Column groups;
  private final long[] headOfGroup;

  // The last in order is on top.
  private long[] heap = new long[0];
  private int size;

  Ranker(LeafReaderContext leaf, Page order) throws IOException {
    this.leaf = leaf;
    depth = order.k();
    keys = order.keys();
    columns = new Column[keys.size()];
    places = new int[keys.size()][];
    for (int key = 0; key < columns.length; key++) {
      if (!keys.get(key).isScore()) {
        columns[key] = keys.get(key).column().in(leaf.reader());
        places[key] = columns[key].places(keys.get(key).descending());
      }
    }
    cursor = order.after() == null ? null : new long[order.after().size()];
    for (int key = 0; cursor != null && key < cursor.length; key++) {
      cursor[key] = locate(key, Values.fromPython(order.after().get(key)));
    }
    groups = order.collapse() == null ? null : order.collapse().in(leaf.reader());
    headOfGroup = new long[groups == null ? 0 : groups.size()];
    Arrays.fill(headOfGroup, NONE);
  }

  private long locate(int key, Value value) {
    SortKey sort = keys.get(key);
    if (sort.isScore()) {
      double score =
          value instanceof Value.Real real ? real.number() : ((Value.Whole) value).number();
      return 2L * placeOfScore(Float.floatToRawIntBits((float) Math.max(0, score))) + 1;
    }
    int low = 0;
    for (int high = columns[key].size(); low <= high; ) {
      int middle = low + high >>> 1;
      int sign = sort.compare(columns[key].valueAt(middle, sort.descending()), value);
      if (sign == 0) {
        return 2L * middle + 1;
      } else if (sign < 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return 2L * low;
  }

  /** Scores are not negative, so their bits sort as they do. */
  private static int placeOfScore(int bits) {
    return Integer.MAX_VALUE - bits;
  }

  private int place(int key, long candidate) {
    return places[key] == null
        ? placeOfScore((int) (candidate >> 32))
        : places[key][(int) candidate];
  }

  private boolean isBefore(long one, long other) {
    for (int key = 0; key < places.length; key++) {
      int difference = place(key, one) - place(key, other);
      if (difference != 0) {
        return difference < 0;
      }
    }
    return false;
  }

  private boolean isAfterCursor(long candidate) {
    for (int key = 0; cursor != null && key < cursor.length; key++) {
      long difference = 2L * place(key, candidate) + 1 - cursor[key];
      if (difference != 0) {
        return difference > 0;
      }
    }
    return cursor == null;
  }

  /** Each document's place by the first key, or null if that is the score. */
  int[] firstPlaces() {
    return places[0];
  }

  /** A document whose first key has a later place need not be offered. */
  int lastUsefulPlace() {
    return size < depth || groups != null ? Integer.MAX_VALUE : place(0, heap[0]);
  }

  /** Where the first key is the score: a document that scores less need not be offered. */
  float leastUsefulScore() {
    return Float.intBitsToFloat(placeOfScore(lastUsefulPlace()));
  }

  /**
   * Takes matches in the order of the keys, in place of offers. False, with nothing taken, if so
   * many steps do not give enough.
   */
  boolean walk(Bits matches, long mostSteps) throws IOException {
    int[] sorted = new SortedDocuments(keys).in(leaf.reader());
    int start = 0;
    for (int high = cursor == null ? 0 : sorted.length; start < high; ) {
      int middle = start + high >>> 1;
      if (isAfterCursor(sorted[middle])) {
        high = middle;
      } else {
        start = middle + 1;
      }
    }
    int end = (int) Math.min(sorted.length, start + mostSteps);
    heap = new long[depth];
    for (int at = start; at < end && size < depth; at++) {
      if (matches.get(leaf.docBase + sorted[at])) {
        heap[size++] = sorted[at];
      }
    }
    boolean isDone = size == depth || end == sorted.length;
    size = isDone ? size : 0;
    return isDone;
  }

  void offer(int document, float score) {
    long candidate = (long) Float.floatToRawIntBits(score + 0f) << 32 | document;
    int group = groups == null ? 0 : groups.ordinal(document, 0);
    if (group == headOfGroup.length) {
      if (canEnter(candidate)) {
        enter(candidate);
      }
    } else if (headOfGroup[group] == NONE || isBefore(candidate, headOfGroup[group])) {
      headOfGroup[group] = candidate;
    }
  }

  private boolean canEnter(long candidate) {
    return (size < depth || isBefore(candidate, heap[0])) && isAfterCursor(candidate);
  }

  private void enter(long candidate) {
    int at = 0;
    if (size < depth) {
      heap = ArrayUtil.grow(heap, size + 1);
      for (at = size++; at > 0 && isBefore(heap[(at - 1) / 2], candidate); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
      }
    } else {
      for (int child; (child = 2 * at + 1) < size; at = child) {
        child += child + 1 < size && isBefore(heap[child], heap[child + 1]) ? 1 : 0;
        if (!isBefore(candidate, heap[child])) {
          break;
        }
        heap[at] = heap[child];
      }
    }
    heap[at] = candidate;
  }

  /** Adds the groups that an earlier page has shown, which no segment may show again. */
  void addShownGroups(Set<Value> shown) {
    for (int group = 0; group < headOfGroup.length; group++) {
      if (headOfGroup[group] != NONE && !isAfterCursor(headOfGroup[group])) {
        shown.add(groups.value(group));
      }
    }
  }

  /** In no order. A group's first match here stands for it. */
  List<Row> rows(Set<Value> shown) {
    for (int group = 0; group < headOfGroup.length; group++) {
      long head = headOfGroup[group];
      if (head != NONE && canEnter(head) && !shown.contains(groups.value(group))) {
        enter(head);
      }
    }
    List<Row> rows = new ArrayList<>();
    for (int at = 0; at < size; at++) {
      int document = (int) heap[at];
      float score = Float.intBitsToFloat((int) (heap[at] >> 32));
      Value[] values = new Value[columns.length];
      for (int key = 0; key < values.length; key++) {
        values[key] =
            columns[key] == null
                ? Value.of(score)
                : columns[key].valueAt(places[key][document], keys.get(key).descending());
      }
      Value group = groups == null ? null : groups.value(groups.ordinal(document, 0));
      rows.add(new Row(leaf.docBase + document, score, Arrays.asList(values), group));
    }
    return rows;
  }
}
