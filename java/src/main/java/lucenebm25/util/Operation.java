package lucenebm25.util;

import java.io.IOException;

/**
 * A request from Python. Each is a record whose components are the request's keys, in camel case.
 */
public interface Operation {
  /** The answer: null, or numbers, texts, arrays, lists and maps. */
  Object run() throws IOException;
}
