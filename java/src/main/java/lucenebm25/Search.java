package lucenebm25;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TopFieldCollectorManager;
import org.apache.lucene.util.FixedBitSet;

/** Finds the top k, from the cache where that pays and with Lucene's searcher otherwise. */
final class Search {
  private static final Sort BY_SCORE_THEN_ID =
      new Sort(SortField.FIELD_SCORE, new SortField(Layout.ID, SortField.Type.STRING_VAL));

  // A batch returns early past either of these, to bound memory and to let Python see Ctrl-C.
  private static final long BATCH_NANOS = 1_000_000_000;
  private static final long BATCH_HITS =
      Math.min(2_000_000, Runtime.getRuntime().maxMemory() / 256);

  private static final Pool<MaxScore> IDLE = new Pool<>();

  private final Plan plan;
  private final Snapshot snapshot;
  private final int k;
  private boolean useCache;
  private volatile FixedBitSet filter;

  Search(Message request) {
    plan = new Plan(request);
    snapshot = plan.snapshot;
    k = Math.min(request.integer("k"), snapshot.reader.numDocs());
  }

  /**
   * Filling the cache is an investment that the next commit throws away. It is made once Lucene's
   * searcher has spent, or is about to spend, several times as long on this commit.
   */
  private void decide(int queries) {
    long documents = snapshot.reader.maxDoc();
    long expected = (queries - 1) * (20_000 + documents / 2);
    useCache =
        plan.options.flag("cache")
            && snapshot.uncachedNanos.get() + expected
                > 1_000_000 + 3 * IdOrder.NANOS_PER_DOCUMENT * documents;
    if (useCache) {
      snapshot.uncachedNanos.set(Long.MAX_VALUE / 2);
    }
  }

  /** The ids and stored texts, and the scores. */
  List<Object> one(Message request) throws IOException {
    decide(1);
    TopHits hits = top(request.get("query"));
    int size = hits.documents().length;
    int skipped = Math.min(request.integer("offset"), size);
    int[] page = Arrays.copyOfRange(hits.documents(), skipped, size);
    return List.of(
        Documents.describe(snapshot.reader, page, request.flag("load")),
        Arrays.copyOfRange(hits.scores(), skipped, size));
  }

  /** The first queries' hits, as many queries as fit a batch, packed as Python's Block. */
  List<Object> many(Message request) throws IOException {
    List<?> queries = request.list("queries");
    decide(queries.size());
    TopHits[] hits = new TopHits[queries.size()];
    AtomicInteger next = new AtomicInteger();
    AtomicLong total = new AtomicLong();
    long deadline = System.nanoTime() + BATCH_NANOS;
    Parallel.run(
        Math.min(request.integer("threads"), hits.length),
        () -> {
          for (int i; (i = next.getAndIncrement()) < hits.length; ) {
            hits[i] = top(queries.get(i));
            if (total.addAndGet(hits[i].documents().length) > BATCH_HITS
                || System.nanoTime() - deadline > 0) {
              break;
            }
          }
          return null;
        });
    return block(Arrays.copyOf(hits, Math.min(next.get(), hits.length)), total.intValue());
  }

  private List<Object> block(TopHits[] hits, int total) {
    int[] rows = new int[total];
    float[] scores = new float[total];
    int[] ends = new int[hits.length];
    for (int i = 0, end = 0; i < hits.length; i++) {
      int size = hits[i].documents().length;
      System.arraycopy(hits[i].documents(), 0, rows, end, size);
      System.arraycopy(hits[i].scores(), 0, scores, end, size);
      ends[i] = end += size;
    }
    DocumentSet distinct = DocumentSet.of(rows, total, snapshot.reader.maxDoc());
    for (int i = 0; i < total; i++) {
      rows[i] = distinct.placeOf(rows[i]);
    }
    return List.of(Documents.idStream(snapshot.reader, distinct.ascending()), rows, scores, ends);
  }

  private TopHits top(Object query) throws IOException {
    if (k == 0) {
      return new TopHits(new int[0], new float[0]);
    } else if (plan.isBag(query)) {
      Bag bag = plan.bag(query, plan.searched);
      TopHits hits = useCache ? fromCache(bag) : null;
      return hits == null ? insteadOfCache(bag.query()) : hits;
    }
    Query simplest = plan.searcher.rewrite(plan.query(query));
    TopHits hits;
    if (simplest instanceof TermQuery) {
      hits = useCache ? fromCache(new Bag(List.of(new Bag.Group(List.of(simplest), 1)), 1)) : null;
    } else if (simplest instanceof PhraseQuery phrase && phrase.getSlop() == 0) {
      IdOrder order = useCache ? IdOrder.of(snapshot) : null;
      hits = order == null ? null : CachedPhrase.search(plan, phrase, k, order, filter());
    } else {
      return fromLucene(simplest);
    }
    return hits == null ? insteadOfCache(simplest) : hits;
  }

  /** Times the query, which tells when to start caching and when to evict. */
  private TopHits insteadOfCache(Query query) throws IOException {
    long start = System.nanoTime();
    TopHits hits = fromLucene(query);
    long nanos = System.nanoTime() - start;
    if (useCache) {
      Cache.missed(nanos);
    } else {
      snapshot.uncachedNanos.addAndGet(nanos);
    }
    return hits;
  }

  private FixedBitSet filter() throws IOException {
    if (plan.packedFilter != null && filter == null) {
      filter = Documents.passing(snapshot, plan.packedFilter);
    }
    return filter;
  }

  private TopHits fromLucene(Query query) throws IOException {
    TopFieldCollectorManager collector = new TopFieldCollectorManager(BY_SCORE_THEN_ID, k, k);
    ScoreDoc[] found = plan.searcher.search(plan.filtered(query), collector).scoreDocs;
    TopHits hits = new TopHits(new int[found.length], new float[found.length]);
    for (int i = 0; i < found.length; i++) {
      hits.documents()[i] = found[i].doc;
      hits.scores()[i] = (Float) ((FieldDoc) found[i]).fields[0];
    }
    return hits;
  }

  /** Null if the cache has no room for something that the query needs. */
  private TopHits fromCache(Bag bag) throws IOException {
    IdOrder order = IdOrder.of(snapshot);
    if (order == null) {
      return null;
    }
    List<ScoredPostings> terms = new ArrayList<>();
    boolean plainSum = true;
    for (Bag.Group group : bag.groups()) {
      plainSum &= !bag.roundsApart(group);
      for (Query term : group.terms()) {
        terms.add(ScoredPostings.of(plan, Bag.boosted(term, group.weight())));
        if (terms.getLast() == null) {
          return null;
        }
      }
    }
    MaxScore.Rescorer rescorer = plainSum ? null : document -> bag.score(terms, document);
    MaxScore idle = IDLE.take();
    MaxScore maxScore = idle == null ? new MaxScore() : idle;
    TopHits hits =
        maxScore.search(
            terms.toArray(new ScoredPostings[terms.size()]), k, order, filter(), rescorer);
    IDLE.giveBack(maxScore);
    return hits;
  }
}
