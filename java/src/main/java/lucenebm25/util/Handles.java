package lucenebm25.util;

import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.lucene.util.IOUtils;

/** The objects that Python holds by number. */
public final class Handles {
  private static final Map<Integer, Closeable> OBJECTS = new ConcurrentHashMap<>();
  private static final AtomicInteger LAST = new AtomicInteger();

  private Handles() {}

  public static int add(Closeable object) {
    int handle = LAST.incrementAndGet();
    OBJECTS.put(handle, object);
    return handle;
  }

  /** Under a negative number that Python chose, and will release whether or not this is reached. */
  public static Object put(int handle, Closeable object) {
    OBJECTS.put(handle, object);
    return null;
  }

  public static Closeable get(int handle) {
    return OBJECTS.get(handle);
  }

  /** Closes an object, if it is still open. */
  public record Release(int handle) implements Operation {
    @Override
    public Object run() throws IOException {
      IOUtils.close(OBJECTS.remove(handle));
      return null;
    }
  }
}
