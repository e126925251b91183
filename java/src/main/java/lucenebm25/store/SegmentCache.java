package lucenebm25.store;

import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.util.IOSupplier;

/**
 * What was derived from a segment's files, kept until the segment closes or the heap is needed.
 * Commits share their segments, so it outlives additions and deletions.
 */
public final class SegmentCache {
  private static final Map<IndexReader.CacheKey, Map<Object, Slot>> SEGMENTS =
      new ConcurrentHashMap<>();

  private static final class Slot {
    volatile SoftReference<Object> value = new SoftReference<>(null);
  }

  private SegmentCache() {}

  /** Threads that ask for the same thing wait for the one that derives it. */
  public static <T> T get(LeafReader segment, Object what, Class<T> type, IOSupplier<T> derive)
      throws IOException {
    IndexReader.CacheHelper core = segment.getCoreCacheHelper();
    if (core == null) {
      return derive.get();
    }
    Map<Object, Slot> slots =
        SEGMENTS.computeIfAbsent(
            core.getKey(),
            absent -> {
              core.addClosedListener(SEGMENTS::remove);
              return new ConcurrentHashMap<>();
            });
    Slot slot = slots.computeIfAbsent(what, absent -> new Slot());
    synchronized (slot) {
      Object value = slot.value.get();
      if (value == null) {
        slot.value = new SoftReference<>(value = derive.get());
      }
      return type.cast(value);
    }
  }
}
