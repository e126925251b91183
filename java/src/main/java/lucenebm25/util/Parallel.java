package lucenebm25.util;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.lucene.search.TaskExecutor;

/** The engine's threads. They never keep the process alive, and end when idle. */
public final class Parallel {
  public static final ExecutorService THREADS =
      Executors.newCachedThreadPool(Thread.ofPlatform().daemon().name("lucene-bm25").factory());

  private Parallel() {}

  /** Runs a task on this many threads at once, the caller's among them. */
  public static void run(int threads, Callable<Void> task) throws IOException {
    List<Callable<Void>> tasks = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      tasks.add(task);
    }
    new TaskExecutor(THREADS).invokeAll(tasks);
  }
}
