package lucenebm25.analysis;

import java.util.List;
import org.apache.lucene.util.BytesRef;

/** A text as Python hands it over: as written, or already split in part or in full. */
public sealed interface Text {
  record Plain(BytesRef text) implements Text {}

  /** The user's own tokens, which are indexed as they are. */
  record Ready(List<BytesRef> tokens) implements Text {}

  /** CJK text, folded for format 1, and the words that jieba found in it. */
  record Segmented(BytesRef text, BytesRef words) implements Text {}

  /** Tokens from a tokenizer in Python, with their places in the text. */
  record Located(List<BytesRef> terms, List<Long> starts, List<Long> ends, List<Boolean> stacked)
      implements Text {}
}
