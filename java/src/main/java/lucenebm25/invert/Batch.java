package lucenebm25.invert;

import java.util.List;
import lucenebm25.analysis.Analysis;
import lucenebm25.analysis.Text;
import org.apache.lucene.util.BytesRef;

/**
 * Documents in columns. All but the ids and fields may be null.
 *
 * @param raws each document as JSON
 * @param parents each passage's document
 * @param metadata for each document, field names and values in turn
 */
public record Batch(
    List<BytesRef> ids,
    List<Column> fields,
    boolean positions,
    boolean words,
    List<BytesRef> raws,
    List<BytesRef> parents,
    List<List<Object>> metadata) {
  public record Column(String name, Analysis analyzer, List<Text> texts) {}
}
