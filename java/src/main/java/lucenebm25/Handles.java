package lucenebm25;

import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.lucene.util.IOUtils;

/** The objects that Python holds by number. */
final class Handles {
  private static final Map<Integer, Closeable> OBJECTS = new ConcurrentHashMap<>();
  private static final AtomicInteger LAST = new AtomicInteger();

  private Handles() {}

  static int add(Closeable object) {
    int handle = LAST.incrementAndGet();
    OBJECTS.put(handle, object);
    return handle;
  }

  /** Under a negative number that Python chose, and will release whether or not this is reached. */
  static Object put(int handle, Closeable object) {
    OBJECTS.put(handle, object);
    return null;
  }

  static Closeable get(int handle) {
    return OBJECTS.get(handle);
  }

  static Object release(int handle) throws IOException {
    IOUtils.close(OBJECTS.remove(handle));
    return null;
  }
}
