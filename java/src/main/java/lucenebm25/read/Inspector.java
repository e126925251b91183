package lucenebm25.read;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import lucenebm25.util.Failure;
import lucenebm25.util.Operation;
import org.apache.lucene.index.CheckIndex;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.FieldInfos;
import org.apache.lucene.index.FilterDirectoryReader;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.StandardDirectoryReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.NoLockFactory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.Version;

/** Statistics of an index, and its health. */
public final class Inspector {
  private Inspector() {}

  /** Sizes and counts, by name. */
  public record Info(Commit index, boolean countTerms) implements Operation {
    @Override
    public Object run() throws IOException {
      return info(index, countTerms);
    }
  }

  private static Map<String, Object> info(Commit commit, boolean countTerms) throws IOException {
    DirectoryReader reader = commit.reader;
    Map<String, Object> fields = new LinkedHashMap<>();
    for (FieldInfo field : FieldInfos.getMergedFieldInfos(reader)) {
      boolean isText = field.hasNorms() || field.getIndexOptions().compareTo(IndexOptions.DOCS) > 0;
      Terms terms = isText ? MultiTerms.getTerms(reader, field.name) : null;
      if (terms != null) {
        fields.put(
            field.name,
            Map.of(
                "documents", terms.getDocCount(),
                "tokens", terms.getSumTotalTermFreq(),
                "terms", countTerms ? distinctTerms(terms) : -1,
                "positions", terms.hasPositions()));
      }
    }
    long bytes = 0;
    for (String file : reader.getIndexCommit().getFileNames()) {
      bytes += reader.directory().fileLength(file);
    }
    Version written =
        ((StandardDirectoryReader) FilterDirectoryReader.unwrap(reader))
            .getSegmentInfos()
            .getCommitLuceneVersion();
    return Map.of(
        "deleted", reader.numDeletedDocs(),
        "segments", reader.leaves().size(),
        "bytes", bytes,
        "lucene_version", written.toString(),
        "fields", fields);
  }

  private static long distinctTerms(Terms terms) throws IOException {
    long count = terms.size();
    if (count < 0) {
      TermsEnum each = terms.iterator();
      for (count = 0; each.next() != null; ) {
        count++;
      }
    }
    return count;
  }

  /** For each term, the documents that hold it and its occurrences. */
  public record TermStats(Commit index, String field, List<BytesRef> terms) implements Operation {
    @Override
    public Object run() throws IOException {
      List<List<Long>> stats = new ArrayList<>();
      for (BytesRef bytes : terms) {
        Term term = new Term(field, bytes);
        stats.add(List.of((long) index.reader.docFreq(term), index.reader.totalTermFreq(term)));
      }
      return stats;
    }
  }

  /** Lucene's CheckIndex, without its write lock: checking changes nothing. */
  public record Verify(Path path) implements Operation {
    @Override
    public Object run() throws IOException {
      return verify(path);
    }
  }

  private static Object verify(Path path) throws IOException {
    try (Directory directory = FSDirectory.open(path, NoLockFactory.INSTANCE);
        CheckIndex checker = new CheckIndex(directory)) {
      checker.setLevel(CheckIndex.Level.MIN_LEVEL_FOR_INTEGRITY_CHECKS);
      checker.setThreadCount(1);
      checker.setFailFast(true);
      try {
        checker.checkIndex();
      } catch (IOException | RuntimeException error) {
        throw new Failure(Failure.Kind.DAMAGED, Failure.from(error).getMessage());
      }
    }
    return null;
  }
}
