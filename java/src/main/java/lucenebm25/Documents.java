package lucenebm25;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.CodecReader;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.StoredFieldVisitor;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.FixedBitSet;

/** Goes between Lucene's document numbers and ids, stored text and filters. */
final class Documents {
  private static final int PAGE = 4096;
  private static final int DENSE = 32;

  private Documents() {}

  static LeafReaderContext leafOf(IndexReader reader, int document) {
    return reader.leaves().get(ReaderUtil.subIndex(document, reader.leaves()));
  }

  /** The live document with this id, or -1. */
  static int find(IndexReader reader, BytesRef id) throws IOException {
    for (LeafReaderContext leaf : reader.leaves()) {
      PostingsEnum postings = leaf.reader().postings(new Term(Layout.ID, id), PostingsEnum.NONE);
      Bits live = leaf.reader().getLiveDocs();
      while (postings != null && postings.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
        if (live == null || live.get(postings.docID())) {
          return leaf.docBase + postings.docID();
        }
      }
    }
    return -1;
  }

  /** Each number with its place in the array in the low half, ascending, as Lucene must read. */
  static long[] ascending(int[] documents) {
    long[] order = new long[documents.length];
    for (int i = 0; i < order.length; i++) {
      order[i] = (long) documents[i] << 32 | i;
    }
    Arrays.sort(order);
    return order;
  }

  static List<BytesRef> ids(IndexReader reader, int[] documents) throws IOException {
    BytesRef[] ids = new BytesRef[documents.length];
    IdReader idReader = new IdReader(reader);
    for (long entry : ascending(documents)) {
      ids[(int) entry] = BytesRef.deepCopyOf(idReader.of((int) (entry >> 32)));
    }
    return Arrays.asList(ids);
  }

  /** The ids of very many documents, which are in ascending order. */
  static Packer.Stream idStream(IndexReader reader, int[] documents) {
    IdReader idReader = new IdReader(reader);
    return new Packer.Stream() {
      private int next;

      @Override
      public int size() {
        return documents.length;
      }

      @Override
      public BytesRef next() throws IOException {
        return idReader.of(documents[next++]);
      }
    };
  }

  private static final class IdReader {
    private final IndexReader reader;
    private BinaryDocValues values;
    private int base;
    private int end;

    IdReader(IndexReader reader) {
      this.reader = reader;
    }

    BytesRef of(int document) throws IOException {
      if (document >= end) {
        LeafReaderContext leaf = leafOf(reader, document);
        values = leaf.reader().getBinaryDocValues(Layout.ID);
        base = leaf.docBase;
        end = base + leaf.reader().maxDoc();
      }
      if (values == null || !values.advanceExact(document - base)) {
        throw Failure.unsupported("this index does not keep its ids as Anserini does");
      }
      return values.binaryValue();
    }
  }

  /** Each document's raw JSON; failing that its stored contents, as a list of one; or null. */
  static List<Object> stored(IndexReader reader, int[] documents) throws IOException {
    Object[] texts = new Object[documents.length];
    long[] order = ascending(documents);
    LeafReaderContext leaf = null;
    StoredFields fields = null;
    for (int i = 0; i < order.length; i++) {
      long entry = order[i];
      int document = (int) (entry >> 32);
      if (leaf == null || document >= leaf.docBase + leaf.reader().maxDoc()) {
        leaf = leafOf(reader, document);
        // A merge's reader keeps the block that it has decompressed, which pays among neighbours.
        boolean isDense =
            i + DENSE < order.length && (order[i + DENSE] >> 32) < document + 4 * DENSE;
        fields =
            isDense
                ? ((CodecReader) leaf.reader()).getFieldsReader().getMergeInstance()
                : leaf.reader().storedFields();
      }
      fields.document(
          document - leaf.docBase,
          new StoredFieldVisitor() {
            @Override
            public Status needsField(FieldInfo field) {
              boolean wanted = field.name.equals(Layout.RAW) || field.name.equals("contents");
              return wanted ? Status.YES : Status.NO;
            }

            @Override
            public void stringField(FieldInfo field, String value) {
              if (field.name.equals(Layout.RAW)) {
                texts[(int) entry] = value;
              } else if (texts[(int) entry] == null) {
                texts[(int) entry] = List.of(value);
              }
            }
          });
    }
    return Arrays.asList(texts);
  }

  /** The ids that exist, and if asked for, their stored text. */
  static List<Object> byId(Snapshot snapshot, Message request) throws IOException {
    List<Integer> found = new ArrayList<>();
    for (Object id : request.list("ids")) {
      found.add(find(snapshot.reader, (BytesRef) id));
    }
    int[] documents = found.stream().mapToInt(Integer::intValue).filter(n -> n >= 0).toArray();
    return describe(snapshot.reader, documents, request.flag("load"));
  }

  static List<Object> describe(IndexReader reader, int[] documents, boolean load)
      throws IOException {
    return Arrays.asList(ids(reader, documents), load ? stored(reader, documents) : null);
  }

  /** A page of the documents that pass a filter, and where the next page starts (or null). */
  static List<Object> scan(Snapshot snapshot, Message request) throws IOException {
    FixedBitSet passing = passing(snapshot, request.bytes("filter"));
    int[] page = new int[PAGE];
    int size = 0;
    int next = request.integer("start");
    while (next < passing.length()
        && size < PAGE
        && (next = passing.nextSetBit(next)) != DocIdSetIterator.NO_MORE_DOCS) {
      page[size++] = next++;
    }
    return Arrays.asList(
        describe(snapshot.reader, Arrays.copyOf(page, size), request.flag("load")),
        next < passing.length() ? Integer.valueOf(next) : null);
  }

  /** The live documents that pass a packed filter, or all of them for null. */
  static FixedBitSet passing(Snapshot snapshot, BytesRef filter) throws IOException {
    Object key = filter == null ? "all" : filter;
    FixedBitSet passing = (FixedBitSet) Cache.get(snapshot, null, key);
    if (passing != null) {
      return passing;
    }
    passing = new FixedBitSet(snapshot.reader.maxDoc());
    IndexSearcher searcher = new IndexSearcher(snapshot.reader);
    Query query =
        searcher.rewrite(filter == null ? new MatchAllDocsQuery() : Filters.parse(filter));
    Weight weight = searcher.createWeight(query, ScoreMode.COMPLETE_NO_SCORES, 1);
    for (LeafReaderContext leaf : snapshot.reader.leaves()) {
      Scorer scorer = weight.scorer(leaf);
      if (scorer != null) {
        FixedBitSet inLeaf = new FixedBitSet(leaf.reader().maxDoc());
        inLeaf.or(scorer.iterator());
        if (leaf.reader().getLiveDocs() != null) {
          leaf.reader().getLiveDocs().applyMask(inLeaf, 0);
        }
        FixedBitSet.orRange(inLeaf, 0, passing, leaf.docBase, inLeaf.length());
      }
    }
    long size = passing.ramBytesUsed() + (filter == null ? 0 : filter.length);
    if (Cache.hasRoom(size)) {
      Cache.put(snapshot, null, filter == null ? key : BytesRef.deepCopyOf(filter), passing, size);
    }
    return passing;
  }
}
