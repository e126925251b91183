/**
 * Each document's values of a metadata key, for sorting, grouping, counting and boosting.
 *
 * <p>The index has no doc values for metadata. A {@link lucenebm25.columns.Column} is read from the
 * points and terms that filters use, when a search first needs it, and is kept with its segment. So
 * a build pays nothing for it, and a change costs only the reading of its own segment.
 */
package lucenebm25.columns;
