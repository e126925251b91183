/** Changes an index, one transaction at a time. */
package lucenebm25.write;
