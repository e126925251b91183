/** Turns tokens into a segment in memory, which IndexWriter writes in the stock format. */
package lucenebm25.invert;
