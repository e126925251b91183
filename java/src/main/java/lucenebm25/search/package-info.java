/** Runs queries: top hits, explanations, highlights, feedback terms and sparse vectors. */
package lucenebm25.search;
