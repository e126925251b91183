package lucenebm25;

import org.apache.lucene.index.BaseTermsEnum;
import org.apache.lucene.index.ImpactsEnum;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefHash;

/**
 * One field's tokens, kept as term numbers in the order they came, and inverted at the end by a
 * counting sort. IndexWriter's own buffer would hash each token again and chase its postings.
 *
 * <p>It implements what a codec needs to write the field: reading everything, in order.
 */
final class BufferedTerms extends Terms {
  private final BytesRefHash dictionary;
  private final boolean hasFreqs;
  private final IntList terms = new IntList();
  private final IntList positions;

  // Runs of tokens: the document of each, and where in `terms` it ends.
  final IntList documents = new IntList();
  final IntList ends = new IntList();

  private int[] sortedTerms;
  private int[] postingsEnds;
  private int[] invertedDocuments;
  private int[] invertedPositions;

  /** A field of keywords. */
  BufferedTerms() {
    dictionary = new BytesRefHash();
    hasFreqs = false;
    positions = null;
  }

  /** A text field, whose tokens will all be numbered by this dictionary. */
  BufferedTerms(BytesRefHash dictionary, boolean hasPositions) {
    this.dictionary = dictionary;
    hasFreqs = true;
    positions = hasPositions ? new IntList() : null;
  }

  static int number(BytesRef term, BytesRefHash dictionary) {
    int number = dictionary.add(term);
    return number ^ number >> 31; // a known term comes back as its complement
  }

  void add(int document, BytesRef keyword) {
    terms.add(number(keyword, dictionary));
    endRun(document);
  }

  void add(int document, Tokens tokens) {
    terms.reserve(tokens.size);
    for (int token = 0; token < tokens.size; token++) {
      terms.items[terms.size++] = tokens.termNumber(token);
    }
    if (positions != null) {
      positions.reserve(tokens.size);
      for (int token = 0; token < tokens.size; token++) {
        positions.items[positions.size++] = tokens.position(token);
      }
    }
    endRun(document);
  }

  private void endRun(int document) {
    documents.add(document);
    ends.add(terms.size);
  }

  int runLength(int run) {
    return ends.items[run] - (run == 0 ? 0 : ends.items[run - 1]);
  }

  /** For a field with one keyword in every document. */
  BytesRef keyword(int document, BytesRef view) {
    return dictionary.get(terms.items[document], view);
  }

  /** The memory that it takes while it is written. */
  long bytes() {
    return (positions == null ? 8L : 16L) * terms.size + 8L * ends.size + dictionary.ramBytesUsed();
  }

  private void invert() {
    int[] next = new int[dictionary.size()];
    count(next);
    sortedTerms = dictionary.sort();
    for (int rank = 0, start = 0; rank < next.length; rank++) {
      int occurrences = next[sortedTerms[rank]];
      next[sortedTerms[rank]] = start;
      start += occurrences;
    }
    invertedDocuments = new int[terms.size];
    invertedPositions = positions == null ? null : new int[terms.size];
    for (int run = 0; run < ends.size; run++) {
      scatter(run, next);
    }
    postingsEnds = next;
  }

  private void count(int[] occurrences) {
    for (int token = 0; token < terms.size; token++) {
      occurrences[terms.items[token]]++;
    }
  }

  private void scatter(int run, int[] next) {
    for (int end = ends.items[run], token = end - runLength(run); token < end; token++) {
      int place = next[terms.items[token]]++;
      invertedDocuments[place] = documents.items[run];
      if (positions != null) {
        invertedPositions[place] = positions.items[token];
      }
    }
  }

  @Override
  public TermsEnum iterator() {
    if (sortedTerms == null) {
      invert();
    }
    return new InOrder();
  }

  private final class InOrder extends BaseTermsEnum {
    private final BytesRef term = new BytesRef();
    private final Postings postings = new Postings();
    private int rank = -1;

    @Override
    public BytesRef next() {
      return ++rank == postingsEnds.length ? null : dictionary.get(sortedTerms[rank], term);
    }

    @Override
    public BytesRef term() {
      return term;
    }

    @Override
    public PostingsEnum postings(PostingsEnum reuse, int flags) {
      postings.document = -1;
      postings.next = rank == 0 ? 0 : postingsEnds[sortedTerms[rank - 1]];
      postings.end = postingsEnds[sortedTerms[rank]];
      return postings;
    }

    @Override
    public SeekStatus seekCeil(BytesRef text) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void seekExact(long ord) {
      throw new UnsupportedOperationException();
    }

    @Override
    public long ord() {
      return rank;
    }

    @Override
    public int docFreq() {
      throw new UnsupportedOperationException();
    }

    @Override
    public long totalTermFreq() {
      throw new UnsupportedOperationException();
    }

    @Override
    public ImpactsEnum impacts(int flags) {
      throw new UnsupportedOperationException();
    }
  }

  private final class Postings extends PostingsEnum {
    private int document;
    private int frequency;
    private int position;
    private int next;
    private int end;

    @Override
    public int nextDoc() {
      if (next == end) {
        return document = NO_MORE_DOCS;
      }
      position = next;
      document = invertedDocuments[next];
      do {
        next++;
      } while (next < end && invertedDocuments[next] == document);
      frequency = next - position;
      return document;
    }

    @Override
    public int docID() {
      return document;
    }

    @Override
    public int freq() {
      return frequency;
    }

    @Override
    public int nextPosition() {
      return invertedPositions[position++];
    }

    @Override
    public int startOffset() {
      return -1;
    }

    @Override
    public int endOffset() {
      return -1;
    }

    @Override
    public BytesRef getPayload() {
      return null;
    }

    @Override
    public int advance(int target) {
      throw new UnsupportedOperationException();
    }

    @Override
    public long cost() {
      return end - next;
    }
  }

  @Override
  public long size() {
    return -1;
  }

  @Override
  public long getSumTotalTermFreq() {
    return terms.size;
  }

  @Override
  public long getSumDocFreq() {
    throw new UnsupportedOperationException();
  }

  @Override
  public int getDocCount() {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean hasFreqs() {
    return hasFreqs;
  }

  @Override
  public boolean hasOffsets() {
    return false;
  }

  @Override
  public boolean hasPositions() {
    return positions != null;
  }

  @Override
  public boolean hasPayloads() {
    return false;
  }
}
