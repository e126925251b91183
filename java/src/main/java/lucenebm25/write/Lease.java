package lucenebm25.write;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.Lock;
import org.apache.lucene.store.LockObtainFailedException;
import org.apache.lucene.util.IOUtils;

/**
 * A write lock that an open IndexWriter can give up between transactions. Meanwhile that writer can
 * touch no file, because it asks {@link #ensureValid} before each write and each deletion.
 */
final class Lease extends Lock {
  /** The folder, as the writer may use it. */
  final OwnCommit files;

  private volatile Lock held;

  // As the folder was left. Other names show what a killed writer has left behind.
  private String[] names;

  Lease(Directory folder, Path path) throws IOException {
    held = folder.obtainLock(IndexWriter.WRITE_LOCK_NAME);
    try {
      files = new OwnCommit(folder, path);
    } catch (Throwable error) {
      IOUtils.closeWhileHandlingException(held);
      throw error;
    }
  }

  /** The files, with this as their write lock. */
  Directory lockOf(Directory directory) {
    return new FilterDirectory(directory) {
      @Override
      public Lock obtainLock(String name) {
        return Lease.this;
      }
    };
  }

  /** Whether the writer may still change the folder. */
  boolean isValid() {
    try {
      ensureValid();
      return files.isLatest();
    } catch (IOException lost) {
      return false;
    }
  }

  /** Lets other writers in, and gives the name of the commit's file. */
  String suspend() throws IOException {
    names = files.listAll();
    close();
    return files.file();
  }

  /** Takes the lock again, unless the folder is no longer as it was left. */
  boolean resume() throws IOException {
    boolean isAsLeft = false;
    held = files.obtainLock(IndexWriter.WRITE_LOCK_NAME);
    try {
      isAsLeft = Arrays.equals(names, files.listAll()) && files.isLatest();
    } finally {
      if (!isAsLeft) {
        close();
      }
    }
    return isAsLeft;
  }

  @Override
  public void ensureValid() throws IOException {
    Lock lock = held;
    if (lock == null) {
      throw new LockObtainFailedException("the write lock is not held");
    }
    try {
      lock.ensureValid();
    } catch (NoSuchFileException | AlreadyClosedException error) {
      throw new LockObtainFailedException("the lock's file was removed or replaced");
    }
  }

  @Override
  public void close() throws IOException {
    Lock lock = held;
    held = null;
    IOUtils.close(lock);
  }
}
