package lucenebm25;

import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.lucene.index.ConcurrentMergeScheduler;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexWriterConfig.OpenMode;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.index.SlowCodecReaderWrapper;
import org.apache.lucene.index.StandardDirectoryReader;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.index.TieredMergePolicy;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;

/** One transaction on an index. Closing it drops whatever was not committed. */
final class Writer implements Closeable {
  private final IndexWriter writer;
  private final ConcurrentMergeScheduler merges;
  private final boolean fresh;
  private final int threads;
  private final Semaphore working;
  private final Semaphore accepted;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private final long segmentBytes;
  private final Deque<BufferedSegment> buffered = new ConcurrentLinkedDeque<>();
  private DirectoryReader reader;
  private BytesRef largestNumber = new BytesRef();

  private Writer(Message request, DirectoryReader known) throws IOException {
    fresh = request.flag("create");
    threads = request.integer("threads");
    working = new Semaphore(threads);
    accepted = new Semaphore(2 * threads);
    merges =
        new ConcurrentMergeScheduler() {
          @Override
          protected void handleMergeException(Throwable error) {
            failure.compareAndSet(null, error); // instead of a stack trace on stderr
          }
        };
    // Lucene runs each addIndexes on a merge thread.
    merges.setMaxMergesAndThreads(2 * threads + 5, threads + 1);
    segmentBytes = Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 6) / threads;
    TieredMergePolicy policy = new TieredMergePolicy().setSegmentsPerTier(20);
    // Compound files cost a build a copy, and save a small change most of its fsyncs.
    policy.setNoCFSRatio(fresh ? 0 : 0.1);
    IndexWriterConfig config =
        new IndexWriterConfig(null)
            .setOpenMode(fresh ? OpenMode.CREATE : OpenMode.APPEND)
            .setIndexCommit(known == null ? null : known.getIndexCommit())
            .setMergePolicy(policy)
            .setMergeScheduler(merges)
            .setMaxFullFlushMergeWaitMillis(0)
            .setCommitOnClose(false);
    writer =
        new IndexWriter(
            known == null ? new Folder(request.path("path")) : known.directory(), config);
  }

  /** Shares the segments that a snapshot has open. Null if another commit has come since. */
  private static Writer resume(Message request) throws IOException {
    StandardDirectoryReader known = (StandardDirectoryReader) Snapshot.of(request).reader;
    Writer resumed;
    try {
      resumed = new Writer(request, known);
    } catch (IllegalArgumentException itsCommitIsGone) {
      return null;
    }
    byte[] latest = null;
    try {
      latest = SegmentInfos.readLatestCommit(known.directory()).getId();
    } finally {
      if (!Arrays.equals(latest, known.getSegmentInfos().getId())) {
        resumed.close();
        resumed = null;
      }
    }
    return resumed;
  }

  /** The handle, and the data of the commit that the transaction starts from. */
  static List<Object> open(Message request) throws IOException {
    Writer resumed = request.has("index") ? resume(request) : null;
    Writer opened = resumed == null ? new Writer(request, null) : resumed;
    Map<String, String> commitData = new HashMap<>();
    for (Map.Entry<String, String> entry : opened.writer.getLiveCommitData()) {
      commitData.put(entry.getKey(), entry.getValue());
    }
    return List.of(Handles.add(opened), commitData);
  }

  Object call(String op, Message request) throws IOException {
    if (op.equals("add")) {
      submit(request);
      return null;
    }
    accepted.acquireUninterruptibly(2 * threads);
    accepted.release(2 * threads);
    rethrowFailure();
    return switch (op) {
      case "drain" -> largestNumber;
      case "flush" -> flush();
      case "delete" -> delete(Filters.parse(request.bytes("filter")));
      case "duplicate_id" -> duplicateId();
      case "merge" -> merge(request.flag("fully"));
      case "commit" -> commit(request.message("data"));
      default -> throw new IllegalArgumentException("unknown operation " + op);
    };
  }

  /**
   * Returns at once unless the threads are behind, so that Python can prepare the next batch.
   * Replacing reaches only what is flushed, so Python flushes before it sends an id again.
   */
  private void submit(Message batch) throws IOException {
    rethrowFailure();
    // A document that is split into passages goes by their parent id.
    boolean isSplit = batch.has("parents");
    for (Object id : batch.list(isSplit ? "parents" : "ids")) {
      noteNumber((BytesRef) id);
      if (!fresh) {
        writer.deleteDocuments(new Term(isSplit ? Layout.PARENT : Layout.ID, (BytesRef) id));
      }
    }
    accepted.acquireUninterruptibly();
    Parallel.THREADS.execute(
        () -> {
          working.acquireUninterruptibly();
          try {
            index(batch);
          } catch (Throwable error) {
            failure.compareAndSet(null, error);
          } finally {
            working.release();
            accepted.release();
          }
        });
  }

  private void index(Message batch) throws IOException {
    BufferedSegment unfinished = buffered.pollFirst();
    BufferedSegment segment = unfinished == null ? new BufferedSegment() : unfinished;
    segment.add(batch);
    if (segment.bytes() < segmentBytes) {
      buffered.addFirst(segment);
    } else {
      writer.addIndexes(SlowCodecReaderWrapper.wrap(segment));
    }
  }

  /** Python numbers documents from above every id that looks like one of its numbers. */
  private void noteNumber(BytesRef id) {
    if (id.length < largestNumber.length || id.length > 1 && id.bytes[id.offset] == '0') {
      return;
    }
    for (int i = id.offset; i < id.offset + id.length; i++) {
      if (id.bytes[i] < '0' || id.bytes[i] > '9') {
        return;
      }
    }
    if (id.length > largestNumber.length || id.compareTo(largestNumber) > 0) {
      largestNumber = BytesRef.deepCopyOf(id);
    }
  }

  private void rethrowFailure() throws IOException {
    if (failure.get() != null) {
      Throwable tragedy = writer.getTragicException();
      throw IOUtils.rethrowAlways(tragedy == null ? failure.get() : tragedy);
    }
  }

  private Object flush() throws IOException {
    Parallel.run(
        buffered.size(),
        () -> {
          writer.addIndexes(SlowCodecReaderWrapper.wrap(buffered.removeFirst()));
          return null;
        });
    return null;
  }

  private DirectoryReader currentReader() throws IOException {
    flush();
    DirectoryReader newer =
        reader == null ? DirectoryReader.open(writer) : DirectoryReader.openIfChanged(reader);
    if (newer != null) {
      IOUtils.close(reader);
      reader = newer;
    }
    return reader;
  }

  private int delete(Query filter) throws IOException {
    int count = new IndexSearcher(currentReader()).count(filter);
    writer.deleteDocuments(filter);
    return count;
  }

  /** Asks the finished index, so that a build need not keep its ids in memory. */
  private BytesRef duplicateId() throws IOException {
    Terms ids = MultiTerms.getTerms(currentReader(), Layout.ID);
    TermsEnum each = ids == null ? TermsEnum.EMPTY : ids.iterator();
    while (each.next() != null) {
      if (each.docFreq() > 1) {
        return BytesRef.deepCopyOf(each.term());
      }
    }
    return null;
  }

  private Object merge(boolean fully) throws IOException {
    flush();
    writer.flush();
    if (fully) {
      writer.forceMerge(1);
    }
    merges.sync();
    return null;
  }

  private long commit(Message data) throws IOException {
    Map<String, String> commitData = new HashMap<>();
    for (String key : data.values().keySet()) {
      commitData.put(key, data.string(key));
    }
    writer.setLiveCommitData(commitData.entrySet());
    return writer.commit();
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(reader, writer::rollback);
  }
}
