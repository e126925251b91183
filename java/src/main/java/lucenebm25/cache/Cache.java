package lucenebm25.cache;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import lucenebm25.util.Operation;
import org.apache.lucene.index.IndexReader.CacheHelper;
import org.apache.lucene.index.IndexReader.CacheKey;

/**
 * What has been decoded from one commit or from some segments, kept until they close. All caches
 * share one budget. None ever holds the results of a query.
 *
 * <p>When the budget is spent, queries that miss go to Lucene's own searcher. Only after they have
 * spent far longer there than a refill takes are entries evicted, so thrashing costs little.
 */
public final class Cache {
  static final LongAdder SERVED = new LongAdder();

  private static final long BUDGET = Runtime.getRuntime().maxMemory() / 4;
  private static final long ENTRY_OVERHEAD = 300;
  private static final long NANOS_BEFORE_EVICTING_A_BYTE = 50;

  private static final Map<CacheKey, Cache> BY_READER = new ConcurrentHashMap<>();
  private static final Set<Cache> OPEN = ConcurrentHashMap.newKeySet();
  private static final AtomicLong USED = new AtomicLong();
  private static final AtomicLong MISSED_NANOS = new AtomicLong();

  private static final class Entry {
    final Object value;
    final long size;
    boolean usedAgain;

    Entry(Object value, long size) {
      this.value = value;
      this.size = size;
    }
  }

  private final Map<Object, Entry> entries = new ConcurrentHashMap<>();
  private volatile boolean isClosed;

  /** The bytes in use, the most that may be, and how many queries the cache has served. */
  public record Usage() implements Operation {
    @Override
    public Object run() {
      return Map.of("used", USED.get(), "budget", BUDGET, "served", SERVED.sum());
    }
  }

  Cache() {
    OPEN.add(this);
  }

  /** The cache of an open reader, or of a segment's core. Without a helper, it keeps nothing. */
  public static Cache of(CacheHelper owner) {
    Cache known = owner == null ? null : BY_READER.get(owner.getKey());
    if (known != null) {
      return known;
    }
    Cache cache = new Cache();
    if (owner == null || (known = BY_READER.putIfAbsent(owner.getKey(), cache)) != null) {
      cache.close();
      return known == null ? cache : known;
    }
    owner.addClosedListener(key -> BY_READER.remove(key).close());
    return cache;
  }

  /** Null if there is nothing under that key. */
  public Object get(Object key) {
    Entry entry = entries.get(key);
    if (entry == null) {
      return null;
    }
    if (!entry.usedAgain) {
      entry.usedAgain = true;
    }
    return entry.value;
  }

  public static boolean hasRoom(long size) {
    return USED.get() + size + ENTRY_OVERHEAD <= BUDGET;
  }

  /** The caller has asked {@link #hasRoom} before doing the work. */
  public void put(Object key, Object value, long size) {
    Entry entry = new Entry(value, size + ENTRY_OVERHEAD);
    if (entries.putIfAbsent(key, entry) == null) {
      USED.addAndGet(entry.size);
      if (isClosed) {
        remove(key);
      }
    }
  }

  /** Reports the time that a query took in Lucene's searcher for lack of room here. */
  static void missed(long nanos) {
    if (MISSED_NANOS.addAndGet(nanos) > BUDGET / 4 * NANOS_BEFORE_EVICTING_A_BYTE) {
      MISSED_NANOS.set(0);
      OPEN.forEach(Cache::evict);
    }
  }

  /** Frees up to a quarter of the budget, from entries not used since the last eviction. */
  private void evict() {
    entries.forEach(
        (key, entry) -> {
          if (!entry.usedAgain && USED.get() > BUDGET / 4 * 3) {
            remove(key);
          }
          entry.usedAgain = false;
        });
  }

  void close() {
    isClosed = true;
    OPEN.remove(this);
    for (Object key : entries.keySet()) {
      remove(key);
    }
  }

  private void remove(Object key) {
    Entry entry = entries.remove(key);
    if (entry != null) {
      USED.addAndGet(-entry.size);
    }
  }
}
