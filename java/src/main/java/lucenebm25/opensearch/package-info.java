/** Writes shards as OpenSearch does, for a snapshot that it can restore. */
package lucenebm25.opensearch;
