package lucenebm25.query;

import java.util.List;
import lucenebm25.analysis.Analysis;
import lucenebm25.read.ServerScoring;
import lucenebm25.scoring.Formula;

/**
 * The options of a search. One that is left out is null or false.
 *
 * @param required how many of the query's words must match, or as a Double what share of them
 * @param words whether the index keeps its words as they were written
 */
public record Options(
    Formula formula,
    List<FieldOptions> fields,
    boolean combined,
    float tieBreaker,
    Number required,
    Filter filter,
    boolean positions,
    boolean words,
    List<ScoreFunction> boosts,
    ServerScoring server,
    boolean cache) {
  public record FieldOptions(String name, Analysis analyzer, float weight, double b) {}
}
