/** Turns text into tokens, by Lucene's analyzers and by shortcuts with the same results. */
package lucenebm25.analysis;
