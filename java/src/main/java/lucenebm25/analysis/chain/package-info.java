/**
 * Lucene analyzers from the JSON that Elasticsearch and OpenSearch take, with the servers' names,
 * options and defaults. {@link lucenebm25.analysis.chain.Chain} is the way in. A new token filter
 * is one case in {@code TokenFilters}.
 */
package lucenebm25.analysis.chain;
