package lucenebm25.read;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lucenebm25.util.Handles;
import lucenebm25.util.Operation;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.FieldInfos;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.Collector;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Weight;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOBooleanSupplier;

/**
 * A server's statistics, under which a local index is searched.
 *
 * <p>Fuzzy, synonym and blended queries read frequencies from the segments, and also count terms
 * that no local document may hold. So one more segment, which is never searched, holds every given
 * term with the server's figures, and the real segments report zero for those terms.
 */
public final class GivenStatistics implements Closeable {
  public record TermFigures(int documents, long occurrences) {}

  public record FieldFigures(long documents, long tokens, Map<String, TermFigures> terms) {}

  /** Answers with a handle. */
  public record Create(Commit index, Map<String, FieldFigures> fields) implements Operation {
    @Override
    public Object run() throws IOException {
      return Handles.add(new GivenStatistics(index.reader, fields));
    }
  }

  /** A commit's own figures for some terms of a field, in the same form. */
  public record Read(Commit index, String field, List<String> terms) implements Operation {
    @Override
    public Object run() throws IOException {
      IndexReader reader = index.reader;
      Map<String, Object> figures = new HashMap<>();
      for (String text : terms) {
        Term term = new Term(field, text);
        figures.put(text, List.of(reader.docFreq(term), reader.totalTermFreq(term)));
      }
      return List.of(reader.getDocCount(field), reader.getSumTotalTermFreq(field), figures);
    }
  }

  private final Map<String, FieldFigures> fields;
  private final Map<String, Map<BytesRef, TermFigures>> terms = new HashMap<>();
  private final DirectoryReader extra;

  private GivenStatistics(IndexReader index, Map<String, FieldFigures> fields) throws IOException {
    this.fields = fields;
    FieldInfos infos = FieldInfos.getMergedFieldInfos(index);
    List<Field> document = new ArrayList<>();
    fields.forEach(
        (name, figures) -> {
          FieldInfo info = infos.fieldInfo(name);
          FieldType type = new FieldType();
          type.setTokenized(false);
          type.setIndexOptions(IndexOptions.DOCS_AND_FREQS_AND_POSITIONS);
          type.setOmitNorms(info != null && info.omitsNorms());
          terms.put(name, new HashMap<>());
          figures.terms.forEach(
              (term, own) -> {
                terms.get(name).put(new BytesRef(term), own);
                document.add(new Field(name, term, type));
              });
        });
    try (IndexWriter writer =
        new IndexWriter(new ByteBuffersDirectory(), new IndexWriterConfig())) {
      writer.addDocument(document);
      extra = DirectoryReader.open(writer);
    }
  }

  IndexSearcher searcher(IndexReader index) {
    List<IndexReader> segments = new ArrayList<>();
    index.leaves().forEach(leaf -> segments.add(new Segment(leaf.reader(), false)));
    segments.add(new Segment(extra.leaves().getFirst().reader(), true));
    try {
      return new IndexSearcher(new MultiReader(segments.toArray(IndexReader[]::new), false)) {
        @Override
        public CollectionStatistics collectionStatistics(String name) throws IOException {
          FieldFigures own = fields.get(name);
          return own == null || own.documents == 0
              ? super.collectionStatistics(name)
              : new CollectionStatistics(
                  name, own.documents, own.documents, own.tokens, own.documents);
        }

        @Override
        protected void searchLeaf(
            LeafReaderContext leaf, int from, int to, Weight weight, Collector collector)
            throws IOException {
          if (leaf.ord < segments.size() - 1) {
            super.searchLeaf(leaf, from, to, weight, collector);
          }
        }
      };
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  @Override
  public void close() throws IOException {
    extra.close();
  }

  private final class Segment extends FilterLeafReader {
    private final boolean isExtra;

    Segment(LeafReader segment, boolean isExtra) {
      super(segment);
      this.isExtra = isExtra;
    }

    @Override
    public Terms terms(String field) throws IOException {
      Terms held = in.terms(field);
      Map<BytesRef, TermFigures> given = terms.get(field);
      if (held == null || given == null) {
        return held;
      }
      return new FilterTerms(held) {
        @Override
        public TermsEnum iterator() throws IOException {
          return new Dictionary(in.iterator(), given, isExtra);
        }
      };
    }

    @Override
    public CacheHelper getCoreCacheHelper() {
      return in.getCoreCacheHelper();
    }

    @Override
    public CacheHelper getReaderCacheHelper() {
      return null;
    }
  }

  /** Hides the terms that the server does not hold. */
  private static final class Dictionary extends FilterLeafReader.FilterTermsEnum {
    private final Map<BytesRef, TermFigures> given;
    private final boolean isExtra;

    Dictionary(TermsEnum held, Map<BytesRef, TermFigures> given, boolean isExtra) {
      super(held);
      this.given = given;
      this.isExtra = isExtra;
    }

    private boolean isHidden(BytesRef term) {
      return term != null && given.containsKey(term) && given.get(term).documents == 0;
    }

    @Override
    public boolean seekExact(BytesRef term) throws IOException {
      return !isHidden(term) && in.seekExact(term);
    }

    @Override
    public IOBooleanSupplier prepareSeekExact(BytesRef term) throws IOException {
      return isHidden(term) ? null : in.prepareSeekExact(term);
    }

    @Override
    public SeekStatus seekCeil(BytesRef term) throws IOException {
      SeekStatus status = in.seekCeil(term);
      if (status == SeekStatus.END || !isHidden(in.term())) {
        return status;
      }
      return next() == null ? SeekStatus.END : SeekStatus.NOT_FOUND;
    }

    @Override
    public BytesRef next() throws IOException {
      BytesRef term = in.next();
      while (isHidden(term)) {
        term = in.next();
      }
      return term;
    }

    @Override
    public int docFreq() throws IOException {
      TermFigures own = given.get(term());
      return own == null ? in.docFreq() : isExtra ? own.documents : 0;
    }

    @Override
    public long totalTermFreq() throws IOException {
      TermFigures own = given.get(term());
      return own == null ? in.totalTermFreq() : isExtra ? own.occurrences : 0;
    }
  }
}
