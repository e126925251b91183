/**
 * The words of a text field as they were written, for prefixes, typos and suggestions, which make
 * no sense on stems.
 *
 * <p>Beside each text field, a field {@code words.NAME} has one term for each distinct word of the
 * segment, with the token that it was indexed as. The term has a single posting, whose frequency is
 * the word's count, so it costs no more than a dictionary entry. A search expands a typed word to
 * tokens here, and then reads their postings in the text field.
 */
package lucenebm25.words;
