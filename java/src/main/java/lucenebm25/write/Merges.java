package lucenebm25.write;

import java.io.IOException;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;
import lucenebm25.util.Parallel;
import org.apache.lucene.index.MergePolicy.OneMerge;
import org.apache.lucene.index.MergeRateLimiter;
import org.apache.lucene.index.MergeScheduler;
import org.apache.lucene.index.MergeTrigger;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.RateLimitedIndexOutput;

/**
 * Runs a new segment or a small merge on the thread that asks for it, as handing it over can take
 * longer than doing it. A long merge gets a thread of its own, and a rollback stops it.
 */
final class Merges extends MergeScheduler {
  private static final long SMALL_BYTES = 4 << 20;

  private final Phaser running = new Phaser(1);
  private final Consumer<Throwable> onFailure;

  Merges(Consumer<Throwable> onFailure) {
    this.onFailure = onFailure;
  }

  /** A new segment has no size yet, and counts as small: its buffer's budget bounds it. */
  private static boolean isSmall(OneMerge merge) {
    return merge.totalBytesSize() < SMALL_BYTES;
  }

  @Override
  public void merge(MergeSource source, MergeTrigger trigger) throws IOException {
    for (OneMerge merge; (merge = source.getNextMerge()) != null; ) {
      if (isSmall(merge) || !start(source, merge)) {
        source.merge(merge);
      }
    }
  }

  /**
   * False if no thread can be had. A merge that is taken must run, or a rollback waits for ever.
   */
  private boolean start(MergeSource source, OneMerge merge) {
    running.register();
    try {
      Parallel.THREADS.execute(() -> run(source, merge));
      return true;
    } catch (OutOfMemoryError noThread) {
      running.arriveAndDeregister();
      return false;
    }
  }

  private void run(MergeSource source, OneMerge merge) {
    try {
      source.merge(merge);
      merge(source, MergeTrigger.MERGE_FINISHED);
    } catch (Throwable error) {
      onFailure.accept(error);
    } finally {
      running.arriveAndDeregister();
    }
  }

  boolean areRunning() {
    return running.getRegisteredParties() > 1;
  }

  void await() {
    running.arriveAndAwaitAdvance();
  }

  /** The limiter sets no limit. It is how Lucene looks, every so many bytes, for a rollback. */
  @Override
  public Directory wrapForMerge(OneMerge merge, Directory directory) {
    if (isSmall(merge)) {
      return directory;
    }
    MergeRateLimiter limiter = new MergeRateLimiter(merge.getMergeProgress());
    return new FilterDirectory(directory) {
      @Override
      public IndexOutput createOutput(String name, IOContext context) throws IOException {
        return new RateLimitedIndexOutput(limiter, in.createOutput(name, context));
      }
    };
  }
}
