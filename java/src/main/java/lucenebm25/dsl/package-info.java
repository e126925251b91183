/**
 * The query language of Elasticsearch and OpenSearch. Python compiles a request into a tree of
 * {@link lucenebm25.dsl.Node}s, with the tokens and the syntax that this package reads for it. Here
 * the tree becomes Lucene's query, with the few queries that the servers add to Lucene.
 */
package lucenebm25.dsl;
