/** An index on disk: its folder, and the fields that every index has. */
package lucenebm25.store;
