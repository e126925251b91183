package lucenebm25;

import java.io.File;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;

/**
 * The only class that Python sees. It lives in the system class loader and depends on nothing, so
 * that each Lucene stays private, whatever else is on the JVM's class path. It has no inner
 * classes, because Python defines it from its bytes in a JVM that another library started.
 */
public final class Bridge {
  // In place of an engine's number. lucene_bm25/engine/links.py has the same two.
  private static final int LOAD = -1;
  private static final int TRIM = -2;

  private static final long SMALL_HEAP = 160 << 20;
  private static final List<UnaryOperator<byte[]>> ENGINES = new CopyOnWriteArrayList<>();
  private static final AtomicBoolean IS_TRIM_DUE = new AtomicBoolean();
  private static volatile long trimDelayMillis = 100;
  private static volatile MethodHandle copyFromPython;

  private Bridge() {}

  /**
   * Answers the request that is at this address of Python's memory, or returns null if the heap is
   * full. pyjnius crashes if it cannot allocate an argument, or the description of an exception, so
   * it is given neither to do.
   */
  public static byte[] call(int engine, long address, int length) {
    try {
      if (copyFromPython == null) {
        copyFromPython = memoryCopier();
      }
      byte[] request = new byte[length];
      copyFromPython.invokeExact(address, (Object) request, 0, length);
      return answer(engine, request);
    } catch (Throwable outOfMemory) {
      return null;
    }
  }

  /** MemorySegment.copy from all of memory. Java 21 allows that API only through reflection. */
  private static MethodHandle memoryCopier() throws ReflectiveOperationException {
    Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
    Class<?> layout = Class.forName("java.lang.foreign.ValueLayout");
    Object nothing = segment.getField("NULL").get(null);
    Object memory = segment.getMethod("reinterpret", long.class).invoke(nothing, Long.MAX_VALUE);
    MethodType type =
        MethodType.methodType(
            void.class, segment, layout, long.class, Object.class, int.class, int.class);
    MethodHandle copy = MethodHandles.lookup().findStatic(segment, "copy", type);
    return MethodHandles.insertArguments(copy, 0, memory, layout.getField("JAVA_BYTE").get(null));
  }

  /** An engine answers for every failure inside it, so this throws only when the heap is full. */
  static byte[] answer(int engine, byte[] request) {
    return switch (engine) {
      case LOAD -> load(new String(request, StandardCharsets.UTF_8).split("\0"));
      case TRIM -> trimSoon();
      default -> ENGINES.get(engine).apply(request);
    };
  }

  /** Loads an engine from jars, and gives its number in digits, or else the reason. */
  @SuppressWarnings("unchecked")
  private static synchronized byte[] load(String[] jars) {
    String outcome;
    try {
      URL[] urls = new URL[jars.length];
      for (int i = 0; i < urls.length; i++) {
        urls[i] = new File(jars[i]).toURI().toURL();
      }
      ClassLoader loader = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader());
      Class<?> engine = loader.loadClass("lucenebm25.Engine");
      ENGINES.add((UnaryOperator<byte[]>) engine.getConstructor().newInstance());
      outcome = String.valueOf(ENGINES.size() - 1);
    } catch (Exception | LinkageError failure) {
      outcome = String.valueOf(failure.getCause() == null ? failure : failure.getCause());
    }
    return outcome.getBytes(StandardCharsets.UTF_8);
  }

  /** An idle JVM never collects, and only a full collection shrinks the heap to what is live. */
  private static byte[] trimSoon() {
    if (Runtime.getRuntime().totalMemory() > SMALL_HEAP && !IS_TRIM_DUE.get()) {
      Thread.ofPlatform().daemon().name("lucene-bm25-trim").start(Bridge::trim);
    }
    return new byte[0];
  }

  private static void trim() {
    if (IS_TRIM_DUE.compareAndSet(false, true)) {
      try {
        Thread.sleep(trimDelayMillis);
      } catch (InterruptedException early) {
        Thread.currentThread().interrupt();
      }
      IS_TRIM_DUE.set(false);
      long start = System.nanoTime();
      System.gc();
      // However often indexes are closed, these pauses take a hundredth of the time at most.
      trimDelayMillis = 100 * Math.max(1, (System.nanoTime() - start) / 1_000_000);
    }
  }
}
