package lucenebm25.opensearch;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lucenebm25.analysis.Analysis;
import lucenebm25.invert.Batch;
import lucenebm25.invert.BufferedTerms;
import lucenebm25.store.Layout;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.index.CodecReader;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.FieldInfos;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LogDocMergePolicy;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.index.SlowCodecReaderWrapper;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.NoLockFactory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;

/**
 * One shard being written, by one thread at a time so that its documents keep their order.
 *
 * <p>Fields that arrive as tokens are indexed as they come. Those that the server analyzes itself
 * are left empty in a draft, while our faster inverter takes their texts. A merge then writes the
 * two together, as a {@link SegmentWithPostings}.
 */
final class Shard implements Closeable {
  private record TextField(Analysis.Reader reader, BufferedTerms terms) {}

  private final int number;
  private final Path draftFolder;
  private final boolean positions;
  private final double megabytes;
  private final Analyzer whitespace = new WhitespaceAnalyzer();
  private final IndexWriter writer;
  private final IndexWriter draft;

  // Both by our name of a field.
  private final Map<String, String> serverNames = new HashMap<>();
  private final Map<String, TextField> texts = new HashMap<>();

  private BufferedSources buffered;
  private int nextSequenceNumber;
  private int drafted;
  private int inverted;

  /** Whether {@link #flush} is due. */
  boolean isFull;

  Shard(int number, Path folder, Shards.Open request, double megabytes) throws IOException {
    this.number = number;
    this.megabytes = megabytes;
    serverNames.putAll(request.analyzed());
    nextSequenceNumber = request.firstSequenceNumber();
    positions = request.positions();
    draftFolder = folder.resolveSibling(folder.getFileName() + "-draft");
    writer = open(folder);
    draft = serverNames.isEmpty() ? writer : open(draftFolder);
  }

  private IndexWriter open(Path path) throws IOException {
    LogDocMergePolicy keepsOrder = new LogDocMergePolicy();
    keepsOrder.setNoCFSRatio(0);
    keepsOrder.setMergeFactor(20);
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
  void add(Shards.Add batch, int[] routes) throws IOException {
    List<BytesRef> ids = batch.ids();
    List<BytesRef> sources = batch.sources();
    List<List<Object>> values = batch.values();

    boolean isPlain = !serverNames.isEmpty() && values == null;
    for (int row = 0; row < routes.length; row++) {
      if (routes[row] != number) {
        continue;
      }
      List<BufferedSources.StoredText> stored = new ArrayList<>(2);
      for (Map.Entry<String, List<List<String>>> column : batch.stored().entrySet()) {
        for (String text : column.getValue().get(row)) {
          stored.add(new BufferedSources.StoredText(column.getKey(), text));
        }
      }
      if (isPlain) {
        buffered =
            buffered == null ? new BufferedSources(plainFields(), nextSequenceNumber) : buffered;
        buffered.add(ids.get(row), sources.get(row), stored);
        nextSequenceNumber++;
        continue;
      }
      List<IndexableField> fields =
          ServerLayout.document(ids.get(row), sources.get(row), nextSequenceNumber);
      nextSequenceNumber++;
      if (drafted++ == 0) {
        serverNames.values().forEach(name -> fields.add(ServerLayout.text(name, "", positions)));
      }
      for (BufferedSources.StoredText text : stored) {
        // Lucene takes a field only if it is indexed alike in all documents.
        fields.add(ServerLayout.text(text.field(), "", positions));
        fields.add(new StoredField(text.field(), text.text()));
      }
      for (Map.Entry<String, List<BytesRef>> column : batch.tokens().entrySet()) {
        BytesRef joined = column.getValue().get(row);
        fields.add(ServerLayout.text(column.getKey(), joined.utf8ToString(), false));
      }
      List<?> pairs = values == null ? List.of() : values.get(row);
      for (int i = 0; i < pairs.size(); i += 2) {
        ServerLayout.addValue(fields, ((BytesRef) pairs.get(i)).utf8ToString(), pairs.get(i + 1));
      }
      draft.addDocument(fields);
    }
    addTexts(batch.texts(), routes);
  }

  /** How Lucene describes the fields of a document without metadata. */
  private FieldInfos plainFields() throws IOException {
    List<IndexableField> fields = ServerLayout.document(new BytesRef("0"), new BytesRef(), 0);
    serverNames.values().forEach(name -> fields.add(ServerLayout.text(name, "", positions)));
    draft.addDocument(fields);
    try (DirectoryReader reader = DirectoryReader.open(draft)) {
      return reader.leaves().getFirst().reader().getFieldInfos();
    } finally {
      draft.deleteAll();
    }
  }

  private void addTexts(List<Batch.Column> columns, int[] routes) throws IOException {
    long bytes = buffered == null ? 0 : buffered.bytes;
    for (Batch.Column column : columns) {
      String name = column.name();
      if (!texts.containsKey(name)) {
        Analysis.Reader reader = column.analyzer().forSegment();
        texts.put(
            name, new TextField(reader, new BufferedTerms(reader.tokens.dictionary, positions)));
      }
      TextField field = texts.get(name);
      int gap = name.equals(Layout.CONTENTS) ? 0 : BufferedTerms.GAP;
      int document = inverted;
      for (int row = 0, first = 0; row < routes.length; row++) {
        int count = column.counts() == null ? 1 : column.counts().get(row).intValue();
        if (routes[row] == number) {
          for (int text = first; text < first + count; text++) {
            field.terms().add(document, field.reader().read(column.texts().get(text)), gap);
          }
          document++;
        }
        first += count;
      }
      bytes += field.terms().bytes();
    }
    for (int route : routes) {
      inverted += route == number ? 1 : 0;
    }
    isFull = bytes > 1e6 * megabytes;
  }

  /** Writes the texts that were added since the last time. */
  void flush() throws IOException {
    Map<String, BufferedTerms> postings = new HashMap<>();
    texts.forEach((name, field) -> postings.put(serverNames.get(name), field.terms()));
    texts.clear();
    inverted = 0;
    if (buffered != null) {
      writer.addIndexes(new SegmentWithPostings(SlowCodecReaderWrapper.wrap(buffered), postings));
      buffered = null;
    } else if (drafted > 0) {
      draft.forceMerge(1);
      try (DirectoryReader reader = DirectoryReader.open(draft)) {
        CodecReader segment = (CodecReader) reader.leaves().getFirst().reader();
        writer.addIndexes(new SegmentWithPostings(segment, postings));
      }
      draft.deleteAll();
      drafted = 0;
    }
  }

  void commit() throws IOException {
    if (draft != writer) {
      flush();
      draft.close();
      IOUtils.rm(draftFolder);
    }
    commit(writer, nextSequenceNumber);
  }

  /** Commits with what the server reads first: how many operations the shard has seen. */
  static void commit(IndexWriter writer, int operations) throws IOException {
    String last = Integer.toString(operations - 1);
    writer.setLiveCommitData(
        Map.of("local_checkpoint", last, "max_seq_no", last, "max_unsafe_auto_id_timestamp", "-1")
            .entrySet());
    writer.commit();
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(draft, writer, draft.getDirectory(), writer.getDirectory(), whitespace);
  }
}
