package lucenebm25.util;

import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Idle scratch objects. A thread tends to get back the one that it returned, which is still in its
 * core's cache. Thread locals would do that too, but Python's threads may be many and short-lived.
 */
public final class Pool<T> {
  private static final int SLOTS = 4 * Runtime.getRuntime().availableProcessors() + 1;

  // Keeps slots on cache lines of their own.
  private static final int STRIDE = 32;

  private final AtomicReferenceArray<T> idle = new AtomicReferenceArray<>(SLOTS * STRIDE);

  private static int ownSlot() {
    return (int) (Thread.currentThread().threadId() % SLOTS) * STRIDE;
  }

  /** Null if there is none at hand. */
  public T take() {
    return idle.getAndSet(ownSlot(), null);
  }

  public void giveBack(T scratch) {
    idle.setRelease(ownSlot(), scratch);
  }
}
