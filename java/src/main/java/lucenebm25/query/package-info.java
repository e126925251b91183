/** Turns a user's query and options into Lucene's query. */
package lucenebm25.query;
