package lucenebm25;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.index.CodecReader;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LogDocMergePolicy;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.NoLockFactory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;

/**
 * One shard being written, by one thread at a time so that its documents keep their order.
 *
 * <p>Fields that arrive as tokens are indexed as they come. Those that the server analyzes itself
 * are left empty at first, and get the local index's postings in a last merge.
 */
final class Shard implements Closeable {
  private final int number;
  private final Path folder;
  private final Map<String, String> grafted = new HashMap<>();
  private final boolean positions;
  private final double megabytes;
  private final Analyzer whitespace = new WhitespaceAnalyzer();
  private IndexWriter writer;
  private int documents;

  Shard(int number, Path folder, Message request, double megabytes) throws IOException {
    this.number = number;
    this.folder = folder;
    this.megabytes = megabytes;
    Message names = request.message("grafted");
    names.values().keySet().forEach(name -> grafted.put(name, names.string(name)));
    positions = request.flag("positions");
    writer = open(grafts() ? draftFolder() : folder);
  }

  boolean grafts() {
    return !grafted.isEmpty();
  }

  private Path draftFolder() {
    return folder.resolveSibling("draft-" + number);
  }

  private IndexWriter open(Path path) throws IOException {
    LogDocMergePolicy keepsOrder = new LogDocMergePolicy();
    keepsOrder.setNoCFSRatio(0);
    IndexWriterConfig config =
        new IndexWriterConfig(whitespace)
            .setRAMBufferSizeMB(megabytes)
            .setUseCompoundFile(false)
            .setMergePolicy(keepsOrder)
            .setMergeScheduler(new SerialMergeScheduler())
            .setCommitOnClose(false);
    return new IndexWriter(FSDirectory.open(path, NoLockFactory.INSTANCE), config);
  }

  /** Adds the rows of a batch that are routed here. */
  void add(Message batch, int[] routes) throws IOException {
    List<?> ids = batch.list("ids");
    List<?> sources = batch.list("sources");
    List<?> values = batch.list("values");
    Map<String, Object> tokens = batch.message("tokens").values();
    for (int row = 0; row < routes.length; row++) {
      if (routes[row] != number) {
        continue;
      }
      List<IndexableField> fields =
          ServerLayout.document((BytesRef) ids.get(row), (BytesRef) sources.get(row), documents);
      if (documents++ == 0) {
        grafted.keySet().forEach(name -> fields.add(ServerLayout.text(name, "", positions)));
      }
      for (Map.Entry<String, Object> column : tokens.entrySet()) {
        BytesRef joined = (BytesRef) ((List<?>) column.getValue()).get(row);
        fields.add(ServerLayout.text(column.getKey(), joined.utf8ToString(), false));
      }
      List<?> pairs = values == null ? List.of() : (List<?>) values.get(row);
      for (int i = 0; i < pairs.size(); i += 2) {
        ServerLayout.addValue(fields, ((BytesRef) pairs.get(i)).utf8ToString(), pairs.get(i + 1));
      }
      writer.addDocument(fields);
    }
  }

  /** Merges what was added with the donor's postings for the same documents. */
  void graft(IndexReader donor, int[] routes) throws IOException {
    int[] numbers = new int[routes.length];
    int kept = 0;
    for (int doc = 0; doc < routes.length; doc++) {
      numbers[doc] = routes[doc] == number ? kept++ : -1;
    }
    if (kept != documents) {
      throw new IllegalStateException("the index changed while it was exported");
    }
    IndexWriter draft = writer;
    writer = open(folder);
    try (Directory directory = draft.getDirectory();
        draft) {
      draft.forceMerge(1);
      try (DirectoryReader reader = DirectoryReader.open(draft)) {
        if (documents > 0) {
          CodecReader segment = (CodecReader) reader.leaves().getFirst().reader();
          writer.addIndexes(new GraftedSegment(segment, donor, grafted, numbers));
        }
      }
    }
    IOUtils.rm(draftFolder());
  }

  void commit() throws IOException {
    String last = Integer.toString(documents - 1);
    writer.setLiveCommitData(
        Map.of("local_checkpoint", last, "max_seq_no", last, "max_unsafe_auto_id_timestamp", "-1")
            .entrySet());
    writer.commit();
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(writer, writer.getDirectory(), whitespace);
  }
}
