package lucenebm25.write;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.LockObtainFailedException;

/**
 * Lets a writer delete and commit only while the folder's latest commit is the one that it knows.
 * An IndexWriter takes all other files for its own leftovers. So if a lock has failed, or a commit
 * was copied in, a rollback would destroy the index.
 */
final class OwnCommit extends FilterDirectory {
  private final Path path;
  private String file;

  // It holds a random id, which tells it from another index's commit of the same name.
  private byte[] content;

  /** The caller holds the write lock. */
  OwnCommit(Directory folder, Path path) throws IOException {
    super(folder);
    this.path = path;
    file = SegmentInfos.getLastCommitSegmentsFileName(in);
    content = read(file);
  }

  /** Null before the first commit. */
  synchronized String file() {
    return file;
  }

  synchronized boolean isLatest() throws IOException {
    return Arrays.equals(content, read(SegmentInfos.getLastCommitSegmentsFileName(in)));
  }

  private byte[] read(String name) throws IOException {
    return name == null ? null : Files.readAllBytes(path.resolve(name));
  }

  private void ensureLatest() throws IOException {
    if (!isLatest()) {
      throw new LockObtainFailedException("another writer has committed");
    }
  }

  @Override
  public IndexOutput createOutput(String name, IOContext context) throws IOException {
    try {
      return in.createOutput(name, context);
    } catch (FileAlreadyExistsException taken) {
      ensureLatest();
      throw taken;
    }
  }

  @Override
  public void deleteFile(String name) throws IOException {
    ensureLatest();
    in.deleteFile(name);
  }

  /** This is how a commit takes effect. */
  @Override
  public synchronized void rename(String pending, String commit) throws IOException {
    ensureLatest();
    byte[] next = read(pending);
    in.rename(pending, commit);
    file = commit;
    content = next;
  }
}
