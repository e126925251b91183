package lucenebm25.write;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import lucenebm25.invert.Batch;
import lucenebm25.invert.MappedFields;
import lucenebm25.query.Filter;
import lucenebm25.read.Commit;
import lucenebm25.util.Handles;
import lucenebm25.util.Operation;
import org.apache.lucene.util.BytesRef;

/** The steps of a change, as Python asks a {@link Writer} for them. */
public final class Changes {
  private Changes() {}

  /** Opens a writer under a handle that Python chose. */
  public record Open(int writer, Path path, boolean create, int threads) implements Operation {
    @Override
    public Object run() throws IOException {
      return Handles.put(writer, new Writer(path, create, threads));
    }
  }

  /** Whether an idle writer could take the lock again. */
  public record Resume(Writer writer) implements Operation {
    @Override
    public Object run() throws IOException {
      return writer.resume();
    }
  }

  /** What the latest commit stored beside its segments. */
  public record CommitData(Writer writer) implements Operation {
    @Override
    public Object run() throws IOException {
      return writer.commitData();
    }
  }

  /** Adds the columns of a {@link Batch}. */
  public record Add(
      Writer writer,
      List<BytesRef> ids,
      List<Batch.Column> fields,
      List<MappedFields.Column> mapped,
      boolean positions,
      boolean words,
      List<BytesRef> raws,
      List<BytesRef> parents,
      List<List<Object>> metadata,
      Long number)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return writer.submit(
          new Batch(ids, fields, mapped, positions, words, raws, parents, metadata, number));
    }
  }

  /** See {@link Writer#drain}. */
  public record Drain(Writer writer) implements Operation {
    @Override
    public Object run() throws IOException {
      return writer.drain();
    }
  }

  /** See {@link Writer#flush}. */
  public record Flush(Writer writer) implements Operation {
    @Override
    public Object run() throws IOException {
      return writer.flush();
    }
  }

  /** See {@link Writer#delete}. */
  public record Delete(Writer writer, Filter filter) implements Operation {
    @Override
    public Object run() throws IOException {
      return writer.delete(filter.query());
    }
  }

  /** Opens the index as it would be committed now, under a handle that Python chose. */
  public record Uncommitted(Writer writer, int index) implements Operation {
    @Override
    public Object run() throws IOException {
      return Handles.put(index, new Commit(writer.openReader()));
    }
  }

  /** See {@link Writer#duplicateId}. */
  public record DuplicateId(Writer writer) implements Operation {
    @Override
    public Object run() throws IOException {
      return writer.duplicateId();
    }
  }

  /** See {@link Writer#startMerges}. */
  public record StartMerges(Writer writer) implements Operation {
    @Override
    public Object run() throws IOException {
      return writer.startMerges();
    }
  }

  /** See {@link Writer#finishMerges}. */
  public record FinishMerges(Writer writer, boolean fully) implements Operation {
    @Override
    public Object run() throws IOException {
      return writer.finishMerges(fully);
    }
  }

  /** See {@link Writer#commit}. */
  public record Save(Writer writer, Map<String, String> data) implements Operation {
    @Override
    public Object run() throws IOException {
      return writer.commit(data);
    }
  }
}
