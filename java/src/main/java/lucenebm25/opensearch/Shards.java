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
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import lucenebm25.invert.Batch;
import lucenebm25.util.Handles;
import lucenebm25.util.Operation;
import lucenebm25.util.Parallel;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.NoLockFactory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOConsumer;
import org.apache.lucene.util.IOUtils;
import org.apache.lucene.util.Version;

/** Writes shards in a server's layout. */
public final class Shards implements Closeable {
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

  /**
   * Answers with a handle. {@code analyzed} has the server's names for the fields that arrive as
   * text.
   */
  public record Open(
      List<Path> folders,
      int routingShards,
      Map<String, String> analyzed,
      int firstSequenceNumber,
      boolean positions,
      int threads)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return Handles.add(new Shards(this));
    }
  }

  /**
   * Adds consecutive documents, given in columns. {@code stored} has the texts of the fields that
   * the server stores.
   */
  public record Add(
      Shards shards,
      List<BytesRef> ids,
      List<BytesRef> sources,
      Map<String, List<BytesRef>> tokens,
      List<List<Object>> values,
      Map<String, List<List<String>>> stored,
      List<Batch.Column> texts)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return shards.add(this);
    }
  }

  /** Commits the shards. Answers with the version of Lucene that wrote them. */
  public record Finish(Shards shards) implements Operation {
    @Override
    public Object run() throws IOException {
      shards.eachShard(Shard::commit);
      return Version.LATEST.toString();
    }
  }

  /** Answers with the shard of each id. */
  public record Route(List<BytesRef> ids, int shards, int routingShards) implements Operation {
    @Override
    public Object run() {
      return routes(ids, shards, routingShards);
    }
  }

  /**
   * Makes one shard of parts that were written apart, with sequence numbers that follow on. Answers
   * as {@link Finish} does.
   */
  public record Join(Path folder, List<Path> parts) implements Operation {
    @Override
    public Object run() throws IOException {
      var config = new IndexWriterConfig(null).setMergePolicy(NoMergePolicy.INSTANCE);
      try (Directory shard = FSDirectory.open(folder, NoLockFactory.INSTANCE);
          IndexWriter writer = new IndexWriter(shard, config.setCommitOnClose(false))) {
        for (Path part : parts) {
          try (Directory source = FSDirectory.open(part, NoLockFactory.INSTANCE)) {
            writer.addIndexes(source);
          }
        }
        Shard.commit(writer, writer.getDocStats().maxDoc);
      }
      return Version.LATEST.toString();
    }
  }

  /** See {@link #smile}. */
  public record Smile(BytesRef json) implements Operation {
    @Override
    public Object run() throws IOException {
      return smile(json);
    }
  }

  private static int[] routes(List<BytesRef> ids, int shards, int hashSpace) {
    int[] routes = new int[ids.size()];
    for (int row = 0; row < routes.length; row++) {
      int hash = Math.floorMod(ServerLayout.hash(ids.get(row)), hashSpace);
      routes[row] = hash / (hashSpace / shards);
    }
    return routes;
  }

  private Object add(Add batch) throws IOException {
    int[] routes = routes(batch.ids(), shards.size(), hashSpace);
    eachShard(shard -> shard.add(batch, routes));
    // All at once, to use all cores.
    if (shards.stream().anyMatch(shard -> shard.isFull)) {
      eachShard(Shard::flush);
    }
    return null;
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
