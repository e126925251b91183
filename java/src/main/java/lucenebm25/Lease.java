package lucenebm25;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.index.IndexFileNames;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.Lock;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;

/**
 * A write lock that an open IndexWriter can give up between transactions. Meanwhile that writer can
 * touch no file, because it asks {@link #ensureValid} before each write and each deletion.
 */
final class Lease extends Lock {
  private final Directory directory;
  private final Path path;
  private volatile Lock held;
  private List<Object> left;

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

  /** Lets other writers in. */
  void suspend() throws IOException {
    left = contents();
    close();
  }

  /** Takes the lock again, unless the folder is no longer as it was left. */
  boolean resume() throws IOException {
    boolean isAsLeft = false;
    held = directory.obtainLock(IndexWriter.WRITE_LOCK_NAME);
    try {
      isAsLeft = left.equals(contents());
    } finally {
      if (!isAsLeft) {
        close();
      }
    }
    return isAsLeft;
  }

  /**
   * The names show what a killed writer has left behind. A commit's file holds a random id, which
   * tells it from that of an index rebuilt under the same names.
   */
  private List<Object> contents() throws IOException {
    List<Object> contents = new ArrayList<>();
    for (String name : directory.listAll()) {
      contents.add(name);
      if (name.startsWith(IndexFileNames.SEGMENTS)) {
        contents.add(new BytesRef(Files.readAllBytes(path.resolve(name))));
      }
    }
    return contents;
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
