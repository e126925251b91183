package lucenebm25;

import java.io.IOException;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.BytesTermAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.util.BytesRef;

/** A reusable text field that hands IndexWriter the tokens of an {@link Analysis}. */
final class TokensField extends Field implements AutoCloseable {
  private final Analysis.Cutter cutter;
  private final Replay replay;

  TokensField(String name, Analysis analysis, boolean positions) {
    super(name, new Replay(), type(positions));
    replay = (Replay) tokenStreamValue();
    cutter = analysis.cutter();
  }

  private static FieldType type(boolean positions) {
    FieldType type = new FieldType();
    type.setIndexOptions(
        positions ? IndexOptions.DOCS_AND_FREQS_AND_POSITIONS : IndexOptions.DOCS_AND_FREQS);
    type.freeze();
    return type;
  }

  /** Analyzes the next document's text, and returns its length in tokens. */
  int setText(Object text, BytesRef id) throws IOException {
    replay.tokens = cutter.cut(text);
    replay.id = id;
    return replay.tokens.size;
  }

  @Override
  public void close() {
    cutter.close();
  }

  private static final class Replay extends TokenStream {
    private final BytesTermAttribute termAttribute = addAttribute(BytesTermAttribute.class);
    private final PositionIncrementAttribute step = addAttribute(PositionIncrementAttribute.class);
    private final BytesRef term = new BytesRef();
    private Tokens tokens;
    private BytesRef id;
    private int next;
    private int position;

    @Override
    public void reset() {
      termAttribute.setBytesRef(term);
      next = 0;
      position = -1;
    }

    @Override
    public boolean incrementToken() {
      if (next == tokens.size) {
        return false;
      }
      if (tokens.term(next, term).length > IndexWriter.MAX_TERM_LENGTH) {
        throw Failure.input(
            "document '%s' has a token of %,d bytes; the limit is %,d"
                .formatted(id.utf8ToString(), term.length, IndexWriter.MAX_TERM_LENGTH));
      }
      step.setPositionIncrement(tokens.position(next) - position);
      position = tokens.position(next++);
      return true;
    }

    @Override
    public void end() {
      step.setPositionIncrement(0);
    }
  }
}
