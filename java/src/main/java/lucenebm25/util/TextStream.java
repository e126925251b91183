package lucenebm25.util;

import java.io.IOException;
import org.apache.lucene.util.BytesRef;

/** Texts for an answer that are made as they are written, so they need no copy. */
public interface TextStream {
  int size();

  BytesRef next() throws IOException;
}
