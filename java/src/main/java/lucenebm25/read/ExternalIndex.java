package lucenebm25.read;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import lucenebm25.util.Operation;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.FieldInfos;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexWriterConfig.OpenMode;
import org.apache.lucene.index.MultiBits;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;

/** Indexes that other programs wrote: the evidence of how, and their replacement. */
public final class ExternalIndex {
  private static final int SAMPLE_DOCUMENTS = 12;
  private static final int TERMS_PER_PREFIX = 32;

  private ExternalIndex() {}

  /** What the index has of each field. */
  public record ListFields(Commit index) implements Operation {
    @Override
    public Object run() {
      Map<String, Object> fields = new HashMap<>();
      for (FieldInfo field : FieldInfos.getMergedFieldInfos(index.reader)) {
        IndexOptions options = field.getIndexOptions();
        fields.put(
            field.name,
            Map.of(
                "indexed",
                options != IndexOptions.NONE,
                "frequencies",
                options.compareTo(IndexOptions.DOCS) > 0,
                "positions",
                options.compareTo(IndexOptions.DOCS_AND_FREQS) > 0,
                "doc_values",
                field.getDocValuesType().name()));
      }
      return fields;
    }
  }

  /** See {@link #sample}. */
  public record Sample(Commit index) implements Operation {
    @Override
    public Object run() throws IOException {
      return sample(index.reader);
    }
  }

  public record DocumentTerms(int number, List<BytesRef> terms) {}

  /** See {@link #held}. */
  public record Held(Commit index, String field, List<DocumentTerms> documents)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return held(index.reader, this);
    }
  }

  /** See {@link #commonTerms}. */
  public record CommonTerms(Commit index, String field) implements Operation {
    @Override
    public Object run() throws IOException {
      return commonTerms(index.reader, field);
    }
  }

  /** The names of the commit's files. */
  public record ListFiles(Commit index) implements Operation {
    @Override
    public Object run() throws IOException {
      return List.copyOf(index.reader.getIndexCommit().getFileNames());
    }
  }

  /** See {@link #replace}. */
  public record Replace(Path source, Path path, List<String> oldFiles) implements Operation {
    @Override
    public Object run() throws IOException {
      return replace(this);
    }
  }

  /** The numbers of evenly spaced documents, their ids and stored texts. */
  private static List<Object> sample(DirectoryReader reader) throws IOException {
    Bits live = MultiBits.getLiveDocs(reader);
    int size = Math.min(SAMPLE_DOCUMENTS, reader.maxDoc());
    int[] documents =
        IntStream.range(0, size)
            .map(i -> reader.maxDoc() / size * i)
            .filter(document -> live == null || live.get(document))
            .toArray();
    return List.of(
        IntStream.of(documents).boxed().toList(), Documents.describe(reader, documents, true));
  }

  /** How many of the terms given for each document are among those indexed for it. */
  private static int held(DirectoryReader reader, Held request) throws IOException {
    TermsEnum terms = MultiTerms.getTerms(reader, request.field()).iterator();
    PostingsEnum postings = null;
    int held = 0;
    for (DocumentTerms document : request.documents()) {
      int number = document.number();
      for (BytesRef term : document.terms()) {
        if (terms.seekExact(term)) {
          postings = terms.postings(postings, PostingsEnum.NONE);
          held += postings.advance(number) == number ? 1 : 0;
        }
      }
    }
    return held;
  }

  /** A common term for each two leading bytes, with its document count, in bounded time. */
  private static List<Object> commonTerms(DirectoryReader reader, String field) throws IOException {
    List<Object> sample = new ArrayList<>();
    Terms all = MultiTerms.getTerms(reader, field);
    TermsEnum terms = all.iterator();
    for (BytesRef term = terms.next(); term != null; ) {
      int prefix = prefix(term);
      List<Object> best = null;
      for (int seen = 0, most = 0; term != null && prefix(term) == prefix; seen++) {
        if (terms.docFreq() > most) {
          most = terms.docFreq();
          best = List.of(term.utf8ToString(), most);
        }
        term = seen < TERMS_PER_PREFIX ? terms.next() : skipPast(terms, prefix);
      }
      sample.add(best);
    }
    return sample;
  }

  private static int prefix(BytesRef term) {
    int first = term.length > 0 ? term.bytes[term.offset] & 0xff : 0;
    return first << 8 | (term.length > 1 ? term.bytes[term.offset + 1] & 0xff : 0);
  }

  private static BytesRef skipPast(TermsEnum terms, int prefix) throws IOException {
    BytesRef next = new BytesRef(new byte[] {(byte) (prefix + 1 >> 8), (byte) (prefix + 1)});
    return prefix == 0xffff || terms.seekCeil(next) == TermsEnum.SeekStatus.END
        ? null
        : terms.term();
  }

  /** Commits the segments of one index, unchanged, in place of those of a newer Lucene's. */
  private static Object replace(Replace request) throws IOException {
    IndexWriterConfig config =
        new IndexWriterConfig(null)
            .setOpenMode(OpenMode.CREATE)
            .setMergePolicy(NoMergePolicy.INSTANCE)
            .setCommitOnClose(false);
    try (Directory source = FSDirectory.open(request.source());
        Directory target = FSDirectory.open(request.path());
        IndexWriter writer = new IndexWriter(withoutCommits(target), config)) {
      writer.addIndexes(source);
      writer.setLiveCommitData(
          DirectoryReader.listCommits(source).getLast().getUserData().entrySet());
      writer.commit();
      IOUtils.deleteFilesIgnoringExceptions(target, request.oldFiles());
    }
    return null;
  }

  /**
   * Shows the commit, which this Lucene cannot read, as an unfinished one. The writer then numbers
   * its files past those that are there, and is kept from deleting them.
   */
  private static Directory withoutCommits(Directory directory) throws IOException {
    List<String> existing =
        Stream.of(directory.listAll())
            .map(name -> name.startsWith("segments_") ? "pending_" + name : name)
            .toList();
    return new FilterDirectory(directory) {
      @Override
      public String[] listAll() {
        return existing.toArray(String[]::new);
      }

      @Override
      public void deleteFile(String name) throws IOException {
        if (!existing.contains(name)) {
          in.deleteFile(name);
        }
      }
    };
  }
}
