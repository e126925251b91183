package lucenebm25.cache;

import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import lucenebm25.read.Commit;
import lucenebm25.scoring.Formula;
import lucenebm25.util.Operation;

/**
 * Decoded postings, id orders and filters of all open commits, within one budget. It never holds
 * the results of a query.
 *
 * <p>When it is full, queries that miss go to Lucene's own searcher. Only after they have spent far
 * longer there than a refill takes are entries evicted, so a thrashing cache costs next to nothing.
 */
public final class Cache {
  private static final long BUDGET = Runtime.getRuntime().maxMemory() / 4;
  private static final long ENTRY_OVERHEAD = 300;
  private static final long NANOS_BEFORE_EVICTING_A_BYTE = 50;

  private static final Map<Key, Entry> ENTRIES = new ConcurrentHashMap<>();
  private static final AtomicLong USED = new AtomicLong();
  private static final AtomicLong MISSED_NANOS = new AtomicLong();

  private record Key(Commit commit, Formula formula, Object what) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Key that
          && commit == that.commit
          && what.equals(that.what)
          && Objects.equals(formula, that.formula);
    }

    @Override
    public int hashCode() {
      return what.hashCode() + 31 * Objects.hashCode(formula) + commit.hashCode();
    }
  }

  private static final class Entry {
    final Object value;
    final long size;
    boolean usedAgain;

    Entry(Object value, long size) {
      this.value = value;
      this.size = size;
    }
  }

  private Cache() {}

  static Object get(Commit commit, Formula formula, Object what) {
    Entry entry = ENTRIES.get(new Key(commit, formula, what));
    if (entry == null) {
      return null;
    }
    if (!entry.usedAgain) {
      entry.usedAgain = true;
    }
    return entry.value;
  }

  static boolean hasRoom(long size) {
    return USED.get() + size + ENTRY_OVERHEAD <= BUDGET;
  }

  /** The caller has asked {@link #hasRoom} before doing the work. */
  static void put(Commit commit, Formula formula, Object what, Object value, long size) {
    Entry entry = new Entry(value, size + ENTRY_OVERHEAD);
    if (ENTRIES.putIfAbsent(new Key(commit, formula, what), entry) == null) {
      USED.addAndGet(entry.size);
      if (!commit.cached.getAndSet(true)) {
        commit.reader.getReaderCacheHelper().addClosedListener(closed -> forget(commit));
      }
    }
  }

  /** Reports the time that a query took in Lucene's searcher for lack of room here. */
  public static void missed(long nanos) {
    if (MISSED_NANOS.addAndGet(nanos) > BUDGET / 4 * NANOS_BEFORE_EVICTING_A_BYTE) {
      MISSED_NANOS.set(0);
      evict();
    }
  }

  /** Frees up to a quarter of the budget, from entries not used since the last eviction. */
  private static void evict() {
    ENTRIES.forEach(
        (key, entry) -> {
          if (!entry.usedAgain && USED.get() > BUDGET / 4 * 3) {
            remove(key);
          }
          entry.usedAgain = false;
        });
  }

  private static void forget(Commit commit) {
    for (Key key : ENTRIES.keySet()) {
      if (key.commit() == commit) {
        remove(key);
      }
    }
  }

  private static void remove(Key key) {
    Entry entry = ENTRIES.remove(key);
    if (entry != null) {
      USED.addAndGet(-entry.size);
    }
  }

  /** The bytes in use, and the most that may be. */
  public record Usage() implements Operation {
    @Override
    public Object run() throws IOException {
      return Map.of("used", USED.get(), "budget", BUDGET);
    }
  }
}
