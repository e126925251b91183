/**
 * What a page of results needs beyond the top k by score: sorting, collapsing and paging by a
 * cursor, counts by value and range, and suggestions.
 *
 * <p>Each segment is searched with the ordinals of its own columns. Only the few rows or counts
 * that it yields are compared by value with those of the others.
 */
package lucenebm25.page;
