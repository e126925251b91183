package lucenebm25.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import lucenebm25.util.Parallel;
import org.apache.lucene.store.ByteBuffersDataInput;
import org.apache.lucene.store.ByteBuffersIndexInput;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.IndexOutput;

/** An index's folder, made safe for users' files and quick for small commits. */
public final class Folder extends FilterDirectory {
  private static final Pattern LUCENE_FILE =
      Pattern.compile(
          "(pending_)?segments_[a-z0-9]+|_[a-z0-9]+(\\.(si|cf[se]|fnm|fd[mtx]|nv[dm]|kd[dim])"
              + "|_Lucene\\d+_\\d+\\.[a-z]{3}|_[a-z0-9]+\\.liv|_.+_[a-z0-9]+\\.tmp)");
  private static final int SMALL_FILE = 16 << 10;

  private final Path path;
  private final Set<String> unsynced = ConcurrentHashMap.newKeySet();

  // Every commit lists all files, and reads every segment's info. That never changes, and holds an
  // id by which Lucene refuses it should another index take the name.
  private final Map<String, Boolean> isLucenes = new ConcurrentHashMap<>();
  private final Map<String, byte[]> segmentInfos = new ConcurrentHashMap<>();

  public Folder(Path path) throws IOException {
    super(FSDirectory.open(path));
    this.path = path;
  }

  /** IndexWriter would delete a user's "_notes.txt" as a leftover of its own. */
  @Override
  public String[] listAll() throws IOException {
    String[] names = in.listAll();
    if (isLucenes.size() > 4 * names.length) {
      isLucenes.clear();
      segmentInfos.clear();
    }
    int kept = 0;
    for (String name : names) {
      if (isLucenes.computeIfAbsent(name, absent -> LUCENE_FILE.matcher(absent).matches())) {
        names[kept++] = name;
      }
    }
    return Arrays.copyOf(names, kept);
  }

  /** Unmapping a file stops every thread, and costs more than reading a small one. */
  @Override
  public IndexInput openInput(String name, IOContext context) throws IOException {
    byte[] content = segmentInfos.get(name);
    if (content == null) {
      if (fileLength(name) > SMALL_FILE) {
        return in.openInput(name, context);
      }
      content = Files.readAllBytes(path.resolve(name));
      if (name.endsWith(".si")) {
        segmentInfos.put(name, content);
      }
    }
    List<ByteBuffer> buffers = List.of(ByteBuffer.wrap(content));
    return new ByteBuffersIndexInput(new ByteBuffersDataInput(buffers), name);
  }

  @Override
  public IndexOutput createOutput(String name, IOContext context) throws IOException {
    unsynced.add(name);
    return in.createOutput(name, context);
  }

  @Override
  public void deleteFile(String name) throws IOException {
    unsynced.remove(name);
    in.deleteFile(name);
  }

  /**
   * A commit names all its files, but those of earlier commits are on disk already. The rest are
   * synced at once, which a file system's journal serves in one go.
   */
  @Override
  public void sync(Collection<String> names) throws IOException {
    Queue<String> left = new ConcurrentLinkedQueue<>(names);
    left.retainAll(unsynced);
    Parallel.run(
        Math.min(4, left.size()),
        () -> {
          for (String name; (name = left.poll()) != null; ) {
            in.sync(List.of(name));
            unsynced.remove(name);
          }
          return null;
        });
  }
}
