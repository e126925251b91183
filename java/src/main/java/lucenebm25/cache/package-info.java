/** Decoded postings, and searches over them that give Lucene's results sooner. */
package lucenebm25.cache;
