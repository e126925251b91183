package lucenebm25.words;

import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.util.BytesRef;

/** The posting of a word: any one document that has its token, and the word's count. */
final class OnePosting extends PostingsEnum {
  private final int document;
  private final int count;
  private int current = -1;

  /** There is none if {@code document} is NO_MORE_DOCS. */
  OnePosting(int document, int count) {
    this.document = document;
    this.count = count;
  }

  @Override
  public int nextDoc() {
    return advance(current + 1);
  }

  @Override
  public int advance(int target) {
    return current = target <= document ? document : NO_MORE_DOCS;
  }

  @Override
  public int docID() {
    return current;
  }

  @Override
  public int freq() {
    return count;
  }

  @Override
  public long cost() {
    return 1;
  }

  @Override
  public int nextPosition() {
    return -1;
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
}
