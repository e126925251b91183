package lucenebm25;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;

/**
 * The only class that Python sees. It lives in the system class loader and depends on nothing, so
 * that each Lucene stays private, whatever else is on the JVM's class path.
 */
public final class Bridge {
  private static final List<UnaryOperator<byte[]>> ENGINES = new CopyOnWriteArrayList<>();

  private Bridge() {}

  /** Loads an engine from jars whose paths are separated by NUL, and returns its number. */
  @SuppressWarnings("unchecked")
  public static synchronized int load(byte[] jars) throws Exception {
    String[] paths = new String(jars, StandardCharsets.UTF_8).split("\0");
    URL[] urls = new URL[paths.length];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = new File(paths[i]).toURI().toURL();
    }
    ClassLoader loader = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader());
    Class<?> engine = loader.loadClass("lucenebm25.Engine");
    ENGINES.add((UnaryOperator<byte[]>) engine.getConstructor().newInstance());
    return ENGINES.size() - 1;
  }

  /** Throws OutOfMemoryError if a request of this size would not fit; pyjnius would crash. */
  public static int probe(int size) {
    Runtime heap = Runtime.getRuntime();
    boolean isRoomy = heap.maxMemory() - heap.totalMemory() > 2L * size + (16 << 20);
    return isRoomy ? 0 : System.identityHashCode(new byte[size]);
  }

  public static byte[] call(int engine, byte[] request) {
    return ENGINES.get(engine).apply(request);
  }
}
