/** Failures, threads, handles and small containers that every other package uses. */
package lucenebm25.util;
