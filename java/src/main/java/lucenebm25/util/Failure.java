package lucenebm25.util;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import org.apache.lucene.index.CorruptIndexException;
import org.apache.lucene.index.IndexFormatTooNewException;
import org.apache.lucene.index.IndexFormatTooOldException;
import org.apache.lucene.index.IndexNotFoundException;
import org.apache.lucene.store.LockObtainFailedException;

/** An error as Python receives it: a kind, and a message without Java in it. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public enum Kind {
    INPUT,
    UNSUPPORTED,
    NOT_FOUND,
    LOCKED,
    DAMAGED,
    TOO_NEW,
    TOO_OLD,
    MEMORY,
    DISK,
    INTERNAL
  }

  public final Kind kind;

  public Failure(Kind kind, String message) {
    super(message, null, false, false);
    this.kind = kind;
  }

  public static Failure input(String message) {
    return new Failure(Kind.INPUT, message);
  }

  public static Failure unsupported(String message) {
    return new Failure(Kind.UNSUPPORTED, message);
  }

  /** Lucene wraps the real cause, for instance in "this IndexWriter is closed". */
  public static Failure from(Throwable thrown) {
    Throwable root = thrown;
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      root = cause;
      Kind kind = kindOf(cause);
      if (kind != null) {
        return new Failure(kind, withoutClassNames(String.valueOf(cause.getMessage())));
      }
    }
    String name = root.getClass().getSimpleName();
    if (root instanceof FileSystemException) {
      return new Failure(Kind.DISK, name.replace("Exception", ": ") + root.getMessage());
    }
    return root instanceof IOException
        ? new Failure(Kind.DISK, root.getMessage())
        : new Failure(Kind.INTERNAL, name + ": " + root.getMessage());
  }

  /** Lucene names a file by the stack of readers around it. */
  private static String withoutClassNames(String message) {
    return message.replaceAll("\\(resource=(?:\\w+\\()*(?:path=)?\"?([^\"()]*).*", "($1)");
  }

  private static Kind kindOf(Throwable cause) {
    if (cause instanceof Failure failure) {
      return failure.kind;
    } else if (cause instanceof OutOfMemoryError) {
      return Kind.MEMORY;
    } else if (cause instanceof LockObtainFailedException) {
      return Kind.LOCKED;
    } else if (cause instanceof IndexNotFoundException) {
      return Kind.NOT_FOUND;
    } else if (cause instanceof CorruptIndexException
        || cause instanceof EOFException
        || cause instanceof NoSuchFileException) {
      return Kind.DAMAGED;
    } else if (cause instanceof IndexFormatTooOldException) {
      return Kind.TOO_OLD;
    } else if (cause instanceof IndexFormatTooNewException
        || String.valueOf(cause.getMessage()).contains("An SPI class of type")) {
      return Kind.TOO_NEW;
    }
    return null;
  }
}
