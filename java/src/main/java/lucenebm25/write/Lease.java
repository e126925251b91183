package lucenebm25.write;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.Lock;
import org.apache.lucene.util.IOUtils;

/**
 * A write lock that an open IndexWriter can give up between transactions. Meanwhile that writer can
 * touch no file, because it asks {@link #ensureValid} before each write and each deletion.
 */
final class Lease extends Lock {
  /**
   * The names show what a killed writer has left behind. A commit's file holds a random id, which
   * tells it from that of an index rebuilt under the same names.
   */
  private record Contents(String[] names, String commitFile, byte[] commit) {
    boolean isSame(Contents other) {
      return Arrays.equals(names, other.names) && Arrays.equals(commit, other.commit);
    }
  }

  private final Directory directory;
  private final Path path;
  private volatile Lock held;
  private Contents left;

  Lease(Directory directory, Path path) throws IOException {
    this.directory = directory;
    this.path = path;
    held = directory.obtainLock(IndexWriter.WRITE_LOCK_NAME);
  }

  /** The files, with this as their write lock. */
  Directory lockOf(Directory files) {
    return new FilterDirectory(files) {
      @Override
      public Lock obtainLock(String name) {
        return Lease.this;
      }
    };
  }

  boolean isHeld() {
    return held != null;
  }

  /** Lets other writers in, and gives the name of the commit's file. */
  String suspend() throws IOException {
    left = contents();
    close();
    return left.commitFile();
  }

  /** Takes the lock again, unless the folder is no longer as it was left. */
  boolean resume() throws IOException {
    boolean isAsLeft = false;
    held = directory.obtainLock(IndexWriter.WRITE_LOCK_NAME);
    try {
      isAsLeft = left.isSame(contents());
    } finally {
      if (!isAsLeft) {
        close();
      }
    }
    return isAsLeft;
  }

  private Contents contents() throws IOException {
    String[] names = directory.listAll();
    String file = SegmentInfos.getLastCommitSegmentsFileName(names);
    return new Contents(names, file, file == null ? null : Files.readAllBytes(path.resolve(file)));
  }

  @Override
  public void ensureValid() throws IOException {
    Lock lock = held;
    if (lock == null) {
      throw new AlreadyClosedException("the write lock is not held");
    }
    lock.ensureValid();
  }

  @Override
  public void close() throws IOException {
    Lock lock = held;
    held = null;
    IOUtils.close(lock);
  }
}
