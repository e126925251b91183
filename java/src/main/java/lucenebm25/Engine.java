package lucenebm25;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.lucene.search.IndexSearcher;

/** Routes Python's requests. An answer is [null, value], or [kind of failure, message]. */
public final class Engine implements UnaryOperator<byte[]> {
  // Held here because a logger that nothing refers to forgets its level.
  private final Logger luceneLog = Logger.getLogger("org.apache.lucene");

  public Engine() {
    luceneLog.setLevel(Level.OFF);
    IndexSearcher.setMaxClauseCount(Integer.MAX_VALUE);
  }

  @Override
  public byte[] apply(byte[] bytes) {
    try {
      Message request = (Message) Unpacker.unpack(bytes);
      return Packer.pack(Arrays.asList(null, route(request.string("op"), request)));
    } catch (Throwable thrown) {
      Failure failure = Failure.from(thrown);
      return Packer.pack(Arrays.asList(failure.kind.name(), failure.getMessage()));
    }
  }

  private static Object route(String op, Message request) throws IOException {
    return switch (op) {
      case "search" -> new Search(request).one(request);
      case "search_many" -> new Search(request).many(request);
      case "count" -> new Plan(request).count(request.get("query"));
      case "score" -> new Explainer(request).scores(request.list("ids"));
      case "explain" -> new Explainer(request).explain(request.bytes("id"));
      case "highlight" -> new Highlighter(request).spans(request.list("texts"));
      case "feedback" -> new Feedback(request).terms();
      case "syntax_pieces" -> Syntax.pieces(request.string("text"));
      case "analyzer" -> Handles.add(new Analysis(request));
      case "analyze" -> request.handle("analyzer", Analysis.class).describe(request.get("text"));
      case "terms" -> request.handle("analyzer", Analysis.class).terms(request.list("texts"));
      case "open" -> Snapshot.open(request);
      case "info" -> Inspector.info(Snapshot.of(request), request.flag("count_terms"));
      case "cache" -> Cache.usage();
      case "term_stats" -> Inspector.termStats(Snapshot.of(request), request);
      case "verify" -> Inspector.verify(request.path("path"));
      case "get" -> Documents.byId(Snapshot.of(request), request);
      case "scan" -> Documents.scan(Snapshot.of(request), request);
      case "resolve" -> Candidates.resolve(Snapshot.of(request), request);
      case "query_vector" -> new SparseVectors(request).query(request.get("query"));
      case "document_vectors" ->
          new SparseVectors(request)
              .documents(request.integer("start"), request.integer("entries"));
      case "writer" -> Handles.put(request.integer("writer"), new Writer(request));
      case "release" -> Handles.release(request.integer("handle"));
      default -> {
        if (op.startsWith("foreign.")) {
          yield Foreign.call(op, request);
        }
        if (op.startsWith("shards.")) {
          yield Shards.call(op, request);
        }
        yield request.handle("writer", Writer.class).call(op, request);
      }
    };
  }
}
