package lucenebm25;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.index.StandardDirectoryReader;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.Version;

/** One commit of an index. Python keeps it open for as long as any search uses it. */
final class Snapshot implements Closeable {
  final DirectoryReader reader;
  final Lengths lengths = new Lengths();

  /** How long Lucene's own searcher has worked on queries that the cache could have served. */
  final AtomicLong uncachedNanos = new AtomicLong();

  final Object idOrderLock = new Object();
  volatile boolean cached;

  private final Map<Formula, IndexSearcher> searchers = new ConcurrentHashMap<>();

  private Snapshot(DirectoryReader reader) {
    this.reader = reader;
  }

  static Snapshot of(Message request) {
    return request.handle("index", Snapshot.class);
  }

  /** The handle, the commit's file and data, the number of documents, and our Lucene. */
  static List<Object> open(Message request) throws IOException {
    DirectoryReader reader = request.has("index") ? reopen(of(request).reader) : null;
    if (reader == null) {
      reader = DirectoryReader.open(new Folder(request.path("path")));
    }
    return List.of(
        Handles.add(new Snapshot(reader)),
        reader.getIndexCommit().getSegmentsFileName(),
        reader.getIndexCommit().getUserData(),
        reader.numDocs(),
        Version.LATEST.toString());
  }

  /**
   * Shares the segments that are still there; openIfChanged would read the commit twice. Null if a
   * writer got in the way, the folder now holds another index, or it is damaged.
   */
  private static DirectoryReader reopen(DirectoryReader previous) {
    List<LeafReader> known = new ArrayList<>();
    previous.leaves().forEach(leaf -> known.add(leaf.reader()));
    Directory folder = previous.directory();
    try {
      String file = SegmentInfos.getLastCommitSegmentsFileName(folder);
      return file == null
          ? null
          : StandardDirectoryReader.open(
              folder, SegmentInfos.readCommit(folder, file), known, null);
    } catch (IOException | IllegalStateException openingAfreshWillTell) {
      return null;
    }
  }

  IndexSearcher searcher(Formula formula) {
    if (searchers.size() > 64) {
      searchers.clear();
    }
    return searchers.computeIfAbsent(
        formula,
        absent -> {
          IndexSearcher searcher = new IndexSearcher(reader);
          searcher.setSimilarity(formula.similarity());
          return searcher;
        });
  }

  @Override
  public void close() throws IOException {
    Cache.forget(this);
    reader.close();
  }
}
