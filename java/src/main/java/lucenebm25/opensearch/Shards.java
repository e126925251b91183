package lucenebm25.opensearch;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.dataformat.smile.SmileFactory;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import lucenebm25.invert.Batch;
import lucenebm25.read.Commit;
import lucenebm25.read.Documents;
import lucenebm25.store.Layout;
import lucenebm25.util.Handles;
import lucenebm25.util.Operation;
import lucenebm25.util.Parallel;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.CodecReader;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiBits;
import org.apache.lucene.index.MultiDocValues;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOConsumer;
import org.apache.lucene.util.IOUtils;
import org.apache.lucene.util.Version;

/** Writes shards in a server's layout. Documents from an index arrive in its order. */
public final class Shards implements Closeable {
  private static final int PAGE_DOCUMENTS = 4096;
  private static final int PAGE_CHARACTERS = 4_000_000;

  private final List<Shard> shards = new ArrayList<>();
  private final int hashSpace;
  private final int threads;

  private Shards(Open request) throws IOException {
    hashSpace = request.routingShards();
    threads = request.threads();
    List<Path> folders = request.folders();
    double megabytes = Math.min(320, Runtime.getRuntime().maxMemory() / 4e6) / folders.size();
    try {
      for (Path folder : folders) {
        shards.add(new Shard(shards.size(), folder, request, megabytes));
      }
    } catch (IOException error) {
      IOUtils.closeWhileHandlingException(shards);
      throw error;
    }
  }

  /** Answers with a handle. {@code grafted} has the server's names for our fields. */
  public record Open(
      List<Path> folders,
      int routingShards,
      Map<String, String> grafted,
      boolean positions,
      int threads)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return Handles.add(new Shards(this));
    }
  }

  /** Adds consecutive documents, given in columns. */
  public record Add(
      Shards shards,
      List<BytesRef> ids,
      List<BytesRef> sources,
      Map<String, List<BytesRef>> tokens,
      List<List<Object>> values,
      List<Batch.Column> texts)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return shards.add(this);
    }
  }

  /** See {@link #finish}. */
  public record Finish(Shards shards, Commit index) implements Operation {
    @Override
    public Object run() throws IOException {
      return shards.finish(index);
    }
  }

  /** See {@link #scan}. */
  public record ReadPage(Commit index, int start) implements Operation {
    @Override
    public Object run() throws IOException {
      return scan(index.reader, start);
    }
  }

  /** See {@link #smile}. */
  public record Smile(BytesRef json) implements Operation {
    @Override
    public Object run() throws IOException {
      return smile(json);
    }
  }

  /** A page of ids and raw documents from one segment, and where the next starts (or null). */
  private static List<Object> scan(IndexReader reader, int start) throws IOException {
    List<String> ids = new ArrayList<>();
    List<String> raws = new ArrayList<>();
    int next = start;
    if (start < reader.maxDoc()) {
      LeafReaderContext leaf = Documents.leafOf(reader, start);
      // Unlike the usual reader, this one decompresses each block once, not once a document.
      StoredFields stored = ((CodecReader) leaf.reader()).getFieldsReader().getMergeInstance();
      Bits live = leaf.reader().getLiveDocs();
      int end = Math.min(start + PAGE_DOCUMENTS, leaf.docBase + leaf.reader().maxDoc());
      for (long characters = 0; next < end && characters < PAGE_CHARACTERS; next++) {
        if (live == null || live.get(next - leaf.docBase)) {
          var document = stored.document(next - leaf.docBase);
          ids.add(document.get(Layout.ID));
          raws.add(document.get(Layout.RAW));
          characters += raws.getLast().length();
        }
      }
    }
    return Arrays.asList(List.of(ids, raws), next < reader.maxDoc() ? Integer.valueOf(next) : null);
  }

  private int route(BytesRef id) {
    return Math.floorMod(ServerLayout.hash(id), hashSpace) / (hashSpace / shards.size());
  }

  private Object add(Add batch) throws IOException {
    int[] routes = batch.ids().stream().mapToInt(this::route).toArray();
    eachShard(shard -> shard.add(batch, routes));
    // All at once, to use all cores.
    if (shards.stream().anyMatch(shard -> shard.isFull)) {
      eachShard(Shard::graftTexts);
    }
    return null;
  }

  /** Commits the shards, and returns the version of Lucene that wrote them. */
  private String finish(Commit index) throws IOException {
    if (index != null && shards.getFirst().grafts()) {
      IndexReader donor = index.reader;
      int[] routes = routes(donor);
      eachShard(shard -> shard.graftIndex(donor, routes));
    }
    eachShard(Shard::commit);
    return Version.LATEST.toString();
  }

  /** The shard of each document, or -1 for a deleted one. */
  private int[] routes(IndexReader donor) throws IOException {
    int[] routes = new int[donor.maxDoc()];
    Arrays.fill(routes, -1);
    Bits live = MultiBits.getLiveDocs(donor);
    BinaryDocValues ids = MultiDocValues.getBinaryValues(donor, Layout.ID);
    for (int doc = 0; doc < routes.length; doc++) {
      if ((live == null || live.get(doc)) && ids.advanceExact(doc)) {
        routes[doc] = route(ids.binaryValue());
      }
    }
    return routes;
  }

  private void eachShard(IOConsumer<Shard> work) throws IOException {
    AtomicInteger next = new AtomicInteger();
    // A few threads more than cores, or three shards would take as long as four on two cores.
    Parallel.run(
        Math.min(shards.size(), 2 * threads - 1),
        () -> {
          for (int i = next.getAndIncrement(); i < shards.size(); i = next.getAndIncrement()) {
            work.accept(shards.get(i));
          }
          return null;
        });
  }

  /** JSON as SMILE, in Base64. */
  private static String smile(BytesRef json) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonParser parser = new JsonFactory().createParser(json.bytes, json.offset, json.length);
        JsonGenerator generator = new SmileFactory().createGenerator(bytes)) {
      parser.nextToken();
      generator.copyCurrentStructure(parser);
    }
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(shards);
  }
}
