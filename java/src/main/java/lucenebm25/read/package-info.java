/** An open commit, and what can be read from it without a query. */
package lucenebm25.read;
