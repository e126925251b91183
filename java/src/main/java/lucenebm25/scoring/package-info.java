/** The scoring formulas, as Lucene's similarities or as a query of our own. */
package lucenebm25.scoring;
