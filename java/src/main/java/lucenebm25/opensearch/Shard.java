package lucenebm25.opensearch;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lucenebm25.analysis.Analysis;
import lucenebm25.invert.Batch;
import lucenebm25.invert.BufferedTerms;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.index.CodecReader;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.FieldInfos;
import org.apache.lucene.index.IndexReader;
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
 * are left empty in a draft, and a merge grafts their postings on: from a local index, or from the
 * texts that came with the documents.
 */
final class Shard implements Closeable {
  private record TextField(Analysis.Cutter cutter, BufferedTerms terms) {}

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
  private int documents;
  private int drafted;

  /** Whether {@link #graftTexts} is due. */
  boolean isFull;

  Shard(int number, Path folder, Shards.Open request, double megabytes) throws IOException {
    this.number = number;
    this.megabytes = megabytes;
    serverNames.putAll(request.grafted());
    positions = request.positions();
    draftFolder = folder.resolveSibling("draft-" + number);
    writer = open(folder);
    draft = grafts() ? open(draftFolder) : writer;
  }

  boolean grafts() {
    return !serverNames.isEmpty();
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

    boolean isPlain = batch.texts() != null && values == null;
    for (int row = 0; row < routes.length; row++) {
      if (routes[row] != number) {
        continue;
      }
      if (isPlain) {
        buffered = buffered == null ? new BufferedSources(plainFields(), documents) : buffered;
        buffered.add(ids.get(row), sources.get(row));
        documents++;
        continue;
      }
      List<IndexableField> fields =
          ServerLayout.document(ids.get(row), sources.get(row), documents);
      documents++;
      if (drafted++ == 0) {
        serverNames.values().forEach(name -> fields.add(ServerLayout.text(name, "", positions)));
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
    if (batch.texts() != null) {
      addTexts(batch.texts(), routes);
    }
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
        Analysis.Cutter cutter = column.analyzer().newCutter();
        texts.put(
            name, new TextField(cutter, new BufferedTerms(cutter.tokens.dictionary, positions)));
      }
      TextField field = texts.get(name);

      for (int row = 0; row < routes.length; row++) {
        if (routes[row] == number) {
          field.terms().add(field.terms().runs(), field.cutter().cut(column.texts().get(row)));
        }
      }
      bytes += field.terms().bytes();
    }
    isFull = bytes > 1e6 * megabytes;
  }

  /** Writes the texts that were added since the last time. */
  void graftTexts() throws IOException {
    Map<String, GraftedSegment.Graft> grafts = new HashMap<>();
    for (String name : texts.keySet()) {
      BufferedTerms terms = texts.get(name).terms();
      grafts.put(serverNames.get(name), new GraftedSegment.Graft(terms, terms::norms));
    }
    graft(grafts);
    texts.clear();
  }

  /** Takes the postings from the index that the documents are from. */
  void graftIndex(IndexReader index, int[] routes) throws IOException {
    Subset subset = new Subset(index, routes, number);
    if (subset.members.length != documents) {
      throw new IllegalStateException("the index changed while it was exported");
    }
    Map<String, GraftedSegment.Graft> grafts = new HashMap<>();
    for (String name : serverNames.keySet()) {
      grafts.put(serverNames.get(name), subset.field(name));
    }
    graft(grafts);
  }

  private void graft(Map<String, GraftedSegment.Graft> grafts) throws IOException {
    if (buffered != null) {
      writer.addIndexes(new GraftedSegment(SlowCodecReaderWrapper.wrap(buffered), grafts));
      buffered = null;
    } else if (drafted > 0) {
      draft.forceMerge(1);
      try (DirectoryReader reader = DirectoryReader.open(draft)) {
        CodecReader segment = (CodecReader) reader.leaves().getFirst().reader();
        writer.addIndexes(new GraftedSegment(segment, grafts));
      }
      draft.deleteAll();
      drafted = 0;
    }
  }

  void commit() throws IOException {
    if (grafts()) {
      graftTexts();
      draft.close();
      IOUtils.rm(draftFolder);
    }
    String last = Integer.toString(documents - 1);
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
