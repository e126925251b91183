/** The way in from Python: the bridge, the wire format and the table of operations. */
package lucenebm25;
