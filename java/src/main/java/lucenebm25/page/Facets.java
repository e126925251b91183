package lucenebm25.page;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lucenebm25.cache.AllMatches;
import lucenebm25.cache.FilterBits;
import lucenebm25.columns.Column;
import lucenebm25.columns.ColumnSpec;
import lucenebm25.columns.Value;
import lucenebm25.query.Filter;
import lucenebm25.query.Options;
import lucenebm25.query.Plan;
import lucenebm25.query.UserQuery;
import lucenebm25.read.Commit;
import lucenebm25.util.Operation;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.FixedBitSet;

/**
 * Counts a query's matches. Answers with the {@code k} commonest values of each column and their
 * counts, and with the number that pass each filter.
 *
 * @param oncePer if given, the matches that share its value count as one
 */
public record Facets(
    Commit index,
    Options options,
    UserQuery query,
    List<ColumnSpec> columns,
    List<Filter> filters,
    ColumnSpec oncePer,
    int k)
    implements Operation {
  private static final int BLOCK_WORDS = 16;

  @Override
  public Object run() throws IOException {
    Plan plan = new Plan(index, options);
    AllMatches matches = new AllMatches(plan, query);
    if (oncePer != null) {
      keepFirstOfEach(matches.bits);
    }
    List<Object> byValue = new ArrayList<>();
    for (ColumnSpec column : columns) {
      byValue.add(commonest(count(column, matches)));
    }
    List<Long> byFilter = new ArrayList<>();
    for (Filter filter : filters) {
      byFilter.add(FixedBitSet.intersectionCount(matches.bits, FilterBits.of(index, filter)));
    }
    return List.of(byValue, byFilter);
  }

  /** A document's passages are always in one segment. */
  private void keepFirstOfEach(FixedBitSet matches) throws IOException {
    for (LeafReaderContext leaf : index.reader.leaves()) {
      Column groups = oncePer.in(leaf.reader());
      FixedBitSet seen = new FixedBitSet(groups.size() + 1);
      for (int document = 0; document < leaf.reader().maxDoc(); document++) {
        if (matches.get(leaf.docBase + document) && seen.getAndSet(groups.ordinal(document, 0))) {
          matches.clear(leaf.docBase + document);
        }
      }
    }
  }

  private Map<Value, Integer> count(ColumnSpec spec, AllMatches matches) throws IOException {
    Map<Value, Integer> totals = new HashMap<>();
    for (LeafReaderContext leaf : index.reader.leaves()) {
      Column column = spec.in(leaf.reader());
      byte[] narrow = column.narrowOrdinals();
      int[] counts =
          narrow == null ? countOrdinals(column, matches, leaf) : countBytes(narrow, matches, leaf);
      for (int ordinal = 0; ordinal < column.size(); ordinal++) {
        if (counts[ordinal] > 0) {
          totals.merge(column.value(ordinal), counts[ordinal], Integer::sum);
        }
      }
    }
    return totals;
  }

  private static int[] countOrdinals(Column column, AllMatches matches, LeafReaderContext leaf) {
    int[] counts = new int[column.size() + 1];
    int[] least = column.places(false);
    boolean hasLists = column.hasLists();
    for (int word = 0; word << 6 < least.length; word++) {
      for (long left = matches.word(leaf, word); left != 0; left &= left - 1) {
        int document = word << 6 | Long.numberOfTrailingZeros(left);
        counts[least[document]]++;
        for (int n = 1; hasLists && n < column.count(document); n++) {
          counts[column.ordinal(document, n)]++;
        }
      }
    }
    return counts;
  }

  private static int[] countBytes(byte[] ordinals, AllMatches matches, LeafReaderContext leaf) {
    int[] counts = new int[256];
    int[] documents = new int[BLOCK_WORDS * Long.SIZE + 4];
    for (int first = 0; first << 6 < ordinals.length; first += BLOCK_WORDS) {
      int size = 0;
      for (int word = first; word < first + BLOCK_WORDS && word << 6 < ordinals.length; word++) {
        size = list(matches.word(leaf, word), word << 6, documents, size);
      }
      for (int at = 0; at < size; at++) {
        counts[ordinals[documents[at]] & 0xff]++;
      }
    }
    return counts;
  }

  /** Writes four at a time, past the end too: a branch for each bit would be mispredicted. */
  private static int list(long bits, int base, int[] documents, int from) {
    int end = from + Long.bitCount(bits);
    long left = bits;
    int at = from;
    do {
      for (int i = 0; i < 4; i++, left &= left - 1) {
        documents[at++] = base + Long.numberOfTrailingZeros(left);
      }
    } while (at < end);
    return end;
  }

  private List<Object> commonest(Map<Value, Integer> totals) {
    List<Map.Entry<Value, Integer>> entries = new ArrayList<>(totals.entrySet());
    entries.sort(
        Map.Entry.<Value, Integer>comparingByValue()
            .reversed()
            .thenComparing(Map.Entry.comparingByKey()));
    List<Object> values = new ArrayList<>();
    List<Integer> counts = new ArrayList<>();
    for (Map.Entry<Value, Integer> entry : entries.subList(0, Math.min(k, entries.size()))) {
      values.add(Values.toPython(entry.getKey()));
      counts.add(entry.getValue());
    }
    return List.of(values, counts);
  }
}
