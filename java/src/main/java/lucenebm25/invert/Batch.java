package lucenebm25.invert;

import java.util.List;
import lucenebm25.analysis.Analysis;
import lucenebm25.analysis.Text;
import org.apache.lucene.util.BytesRef;

/**
 * Documents in columns. All but the ids and fields may be null.
 *
 * @param mapped for a server's copy, what is indexed in place of the text fields
 * @param raws each document as JSON
 * @param parents each passage's document
 * @param metadata for each document, field names and values in turn
 * @param number counts the index's batches from 1
 */
public record Batch(
    List<BytesRef> ids,
    List<Column> fields,
    List<MappedFields.Column> mapped,
    boolean positions,
    boolean words,
    List<BytesRef> raws,
    List<BytesRef> parents,
    List<List<Object>> metadata,
    Long number) {
  /**
   * A text field.
   *
   * @param counts how many of the texts belong to each document; null for one each
   * @param vectors in place of texts, each document's weighted terms
   */
  public record Column(
      String name, Analysis analyzer, List<Text> texts, List<Long> counts, List<Vector> vectors) {}

  /** Distinct terms, and the frequency to index for each. */
  public record Vector(List<BytesRef> terms, List<Long> weights) {}
}
