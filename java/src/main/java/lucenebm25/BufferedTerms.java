package lucenebm25;

import java.util.ArrayList;
import java.util.List;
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
  // Just under a size of G1's regions, which it neither copies nor leaves half empty.
  private static final int PAGE = (1 << 20) - 16;

  private final BytesRefHash dictionary;
  private final boolean hasFreqs;

  // A token is its term's number, then its position if those are kept. No run spans two pages.
  private final int width;
  private final List<IntList> pages = new ArrayList<>(List.of(new IntList()));
  private int size;

  // Runs of tokens: the document of each, and how many tokens it has.
  final IntList documents = new IntList();
  private final IntList lengths = new IntList();

  private int[] sortedTerms;
  private int[] startOfRank;

  // The tokens by term, each with its document in place of its term.
  private int[] inverted;

  /** A field of keywords. */
  BufferedTerms() {
    dictionary = new BytesRefHash();
    hasFreqs = false;
    width = 1;
  }

  /** A text field, whose tokens will all be numbered by this dictionary. */
  BufferedTerms(BytesRefHash dictionary, boolean hasPositions) {
    this.dictionary = dictionary;
    hasFreqs = true;
    width = hasPositions ? 2 : 1;
  }

  static int number(BytesRef term, BytesRefHash dictionary) {
    int number = dictionary.add(term);
    return number ^ number >> 31; // a known term comes back as its complement
  }

  void add(int document, BytesRef keyword) {
    startRun(document, 1).add(number(keyword, dictionary));
  }

  void add(int document, Tokens tokens) {
    IntList page = startRun(document, tokens.size);
    int[] items = page.items;
    for (int token = 0, at = page.size; token < tokens.size; token++, at += width) {
      items[at + width - 1] = tokens.position(token);
      items[at] = tokens.termNumber(token);
    }
    page.size += width * tokens.size;
  }

  /** The page that has room for the run. */
  private IntList startRun(int document, int length) {
    documents.add(document);
    lengths.add(length);
    size += length;
    IntList page = pages.getLast();
    if (hasFreqs && page.size + width * length > page.items.length) {
      pages.add(page = new IntList());
      page.reserve(Math.min(PAGE, width * size));
    }
    page.reserve(width * length);
    return page;
  }

  int runLength(int run) {
    return lengths.items[run];
  }

  /** For a field with one keyword in every document. Keywords stay on one page. */
  BytesRef keyword(int document, BytesRef view) {
    return dictionary.get(pages.getFirst().items[document], view);
  }

  /** The memory that it takes while it is written. */
  long bytes() {
    return 8L * width * size + 8L * lengths.size + dictionary.ramBytesUsed();
  }

  private void invert() {
    int[] next = new int[dictionary.size()];
    for (IntList page : pages) {
      count(page.items, page.size, next);
    }
    sortedTerms = dictionary.sort();
    startOfRank = new int[next.length + 1];
    allot(next);
    inverted = new int[width * size];
    int run = 0;
    for (IntList page : pages) {
      for (int at = 0; at < page.size; at += width * runLength(run++)) {
        scatter(page.items, at, at + width * runLength(run), documents.items[run], next);
      }
    }
    if (hasFreqs) {
      pages.clear();
    }
  }

  private void count(int[] tokens, int end, int[] room) {
    for (int at = 0; at < end; at += width) {
      room[tokens[at]] += width;
    }
  }

  /** Turns the room that each term needs into the place where it starts. */
  private void allot(int[] room) {
    for (int rank = 0; rank < room.length; rank++) {
      startOfRank[rank + 1] = startOfRank[rank] + room[sortedTerms[rank]];
      room[sortedTerms[rank]] = startOfRank[rank];
    }
  }

  private void scatter(int[] tokens, int from, int to, int document, int[] next) {
    for (int at = from; at < to; at += width) {
      int place = next[tokens[at]];
      next[tokens[at]] = place + width;
      inverted[place + width - 1] = tokens[at + width - 1];
      inverted[place] = document;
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
      return ++rank == startOfRank.length - 1 ? null : dictionary.get(sortedTerms[rank], term);
    }

    @Override
    public BytesRef term() {
      return term;
    }

    @Override
    public PostingsEnum postings(PostingsEnum reuse, int flags) {
      postings.document = -1;
      postings.next = startOfRank[rank];
      postings.end = startOfRank[rank + 1];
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
      position = next - 1;
      document = inverted[next];
      frequency = 0;
      do {
        next += width;
        frequency++;
      } while (next < end && inverted[next] == document);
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
      return inverted[position += 2];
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
      return (end - next) / width;
    }
  }

  @Override
  public long size() {
    return -1;
  }

  @Override
  public long getSumTotalTermFreq() {
    return size;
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
    return width == 2;
  }

  @Override
  public boolean hasPayloads() {
    return false;
  }
}
