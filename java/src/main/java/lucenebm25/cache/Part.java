package lucenebm25.cache;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.IndexReader.CacheKey;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.ReaderSlice;
import org.apache.lucene.index.Terms;

/**
 * Consecutive segments of a commit, decoded as one, with documents numbered from the first.
 *
 * <p>The large segments form one part, so that a term is one array. Each small one, which the next
 * commits are likely to merge away, is a part of its own. What is decoded ignores deletions, and so
 * serves every commit that has the same segments.
 */
final class Part {
  private static final int SMALL_SHARE = 64;
  private static final Map<CacheKey, Shared> BY_FIRST_SEGMENT = new ConcurrentHashMap<>();

  /** What outlives a commit. It is dropped when any of its segments closes. */
  static final class Shared implements IndexReader.ClosedListener {
    final Cache cache = new Cache();

    /** How long Lucene's own searcher has worked on queries that the cache could have served. */
    final AtomicLong uncachedNanos = new AtomicLong();

    final Map<String, PostingsReader> readers = new ConcurrentHashMap<>();
    private final List<CacheKey> segments;

    private Shared(List<CacheKey> segments) {
      this.segments = segments;
    }

    @Override
    public void onClose(CacheKey segment) {
      BY_FIRST_SEGMENT.remove(segments.getFirst(), this);
      cache.close();
      readers.clear();
    }
  }

  final Shared shared;
  final List<LeafReaderContext> leaves;
  final int base;
  final int size;
  final int deleted;

  private Part(Shared shared, List<LeafReaderContext> leaves) {
    this.shared = shared;
    this.leaves = leaves;
    base = leaves.getFirst().docBase;
    size = leaves.getLast().docBase + leaves.getLast().reader().maxDoc() - base;
    int live = 0;
    for (LeafReaderContext leaf : leaves) {
      live += leaf.reader().numDocs();
    }
    deleted = size - live;
  }

  /** A field's terms in all the segments. */
  Terms terms(String field) throws IOException {
    List<Terms> found = new ArrayList<>();
    List<ReaderSlice> slices = new ArrayList<>();
    for (LeafReaderContext leaf : leaves) {
      Terms terms = Terms.getTerms(leaf.reader(), field);
      if (leaves.size() == 1) {
        return terms;
      }
      slices.add(new ReaderSlice(leaf.docBase - base, leaf.reader().maxDoc(), found.size()));
      found.add(terms);
    }
    return new MultiTerms(found.toArray(new Terms[0]), slices.toArray(new ReaderSlice[0]));
  }

  /** The parts of a commit, largest first; none if its segments cannot be cached. */
  static synchronized Part[] of(IndexReader reader) {
    List<LeafReaderContext> leaves = reader.leaves();
    List<CacheKey> keys = new ArrayList<>();
    for (LeafReaderContext leaf : leaves) {
      if (leaf.reader().getCoreCacheHelper() == null) {
        return new Part[0];
      }
      keys.add(leaf.reader().getCoreCacheHelper().getKey());
    }
    List<Part> parts = new ArrayList<>();
    for (int start = 0, end; start < leaves.size(); start = end) {
      Shared shared = BY_FIRST_SEGMENT.get(keys.get(start));
      end = shared == null ? 0 : Math.min(keys.size(), start + shared.segments.size());
      if (shared == null || !shared.segments.equals(keys.subList(start, end))) {
        end = endOfNewPart(reader, keys, start);
        shared = share(List.copyOf(keys.subList(start, end)), leaves.subList(start, end));
      }
      Part part = new Part(shared, leaves.subList(start, end));
      int place = 0;
      while (place < parts.size() && parts.get(place).size >= part.size) {
        place++;
      }
      parts.add(place, part);
    }
    return parts.toArray(new Part[0]);
  }

  private static int endOfNewPart(IndexReader reader, List<CacheKey> keys, int start) {
    int end = start + 1;
    while (end < keys.size()
        && isLarge(reader, start)
        && isLarge(reader, end)
        && !BY_FIRST_SEGMENT.containsKey(keys.get(end))) {
      end++;
    }
    return end;
  }

  private static boolean isLarge(IndexReader reader, int leaf) {
    return reader.leaves().get(leaf).reader().maxDoc() > reader.maxDoc() / SMALL_SHARE;
  }

  private static Shared share(List<CacheKey> keys, List<LeafReaderContext> leaves) {
    Shared shared = new Shared(keys);
    BY_FIRST_SEGMENT.put(keys.getFirst(), shared);
    for (LeafReaderContext leaf : leaves) {
      leaf.reader().getCoreCacheHelper().addClosedListener(shared);
    }
    return shared;
  }
}
