package lucenebm25.search;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import lucenebm25.cache.Cache;
import lucenebm25.cache.CachedPhrase;
import lucenebm25.cache.DocumentSet;
import lucenebm25.cache.FilterBits;
import lucenebm25.cache.IdOrder;
import lucenebm25.cache.MaxScore;
import lucenebm25.cache.ScoredPostings;
import lucenebm25.cache.TopHits;
import lucenebm25.query.Bag;
import lucenebm25.query.Options;
import lucenebm25.query.Plan;
import lucenebm25.query.UserQuery;
import lucenebm25.read.Commit;
import lucenebm25.read.Documents;
import lucenebm25.store.Layout;
import lucenebm25.util.Operation;
import lucenebm25.util.Parallel;
import lucenebm25.util.Pool;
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
public final class Search {
  private static final Sort BY_SCORE_THEN_ID =
      new Sort(SortField.FIELD_SCORE, new SortField(Layout.ID, SortField.Type.STRING_VAL));

  // A batch returns early past either of these, to bound memory and to let Python see Ctrl-C.
  private static final long BATCH_NANOS = 1_000_000_000;
  private static final long BATCH_HITS =
      Math.min(2_000_000, Runtime.getRuntime().maxMemory() / 256);

  private static final Pool<MaxScore> IDLE = new Pool<>();

  private final Plan plan;
  private final Commit commit;
  private final int k;
  private boolean useCache;
  private volatile FixedBitSet filter;

  /** One query's page of hits. */
  public record One(Commit index, Options options, UserQuery query, int k, int offset, boolean load)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return new Search(new Plan(index, options), k).one(this);
    }
  }

  /** The hits of many queries. */
  public record Many(Commit index, Options options, List<UserQuery> queries, int k, int threads)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return new Search(new Plan(index, options), k).many(this);
    }
  }

  private Search(Plan plan, int wanted) {
    this.plan = plan;
    commit = plan.commit;
    k = Math.min(wanted, commit.reader.numDocs());
  }

  /**
   * Filling the cache is an investment that the next commit throws away. It is made once Lucene's
   * searcher has spent, or is about to spend, several times as long on this commit.
   */
  private void decide(int queries) {
    long documents = commit.reader.maxDoc();
    long expected = (queries - 1) * (20_000 + documents / 2);
    useCache =
        plan.options.cache()
            && commit.uncachedNanos.get() + expected
                > 1_000_000 + 3 * IdOrder.NANOS_PER_DOCUMENT * documents;
    if (useCache) {
      commit.uncachedNanos.set(Long.MAX_VALUE / 2);
    }
  }

  /** The ids and stored texts, and the scores. */
  private List<Object> one(One request) throws IOException {
    decide(1);
    TopHits hits = top(request.query());
    int size = hits.documents().length;
    int skipped = Math.min(request.offset(), size);
    int[] page = Arrays.copyOfRange(hits.documents(), skipped, size);
    return List.of(
        Documents.describe(commit.reader, page, request.load()),
        Arrays.copyOfRange(hits.scores(), skipped, size));
  }

  /** The first queries' hits, as many queries as fit a batch, packed as Python's Block. */
  private List<Object> many(Many request) throws IOException {
    List<UserQuery> queries = request.queries();
    decide(queries.size());
    TopHits[] hits = new TopHits[queries.size()];
    AtomicInteger next = new AtomicInteger();
    AtomicLong total = new AtomicLong();
    long deadline = System.nanoTime() + BATCH_NANOS;
    Parallel.run(
        Math.min(request.threads(), hits.length),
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
    DocumentSet distinct = DocumentSet.of(rows, total, commit.reader.maxDoc());
    for (int i = 0; i < total; i++) {
      rows[i] = distinct.placeOf(rows[i]);
    }
    return List.of(Documents.idStream(commit.reader, distinct.ascending()), rows, scores, ends);
  }

  private TopHits top(UserQuery query) throws IOException {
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
      IdOrder order = useCache ? IdOrder.of(commit) : null;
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
      commit.uncachedNanos.addAndGet(nanos);
    }
    return hits;
  }

  private FixedBitSet filter() throws IOException {
    if (plan.options.filter() != null && filter == null) {
      filter = FilterBits.of(commit, plan.options.filter());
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
    IdOrder order = IdOrder.of(commit);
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
    MaxScore.Rescorer rescorer =
        plainSum ? null : document -> bag.score(term -> terms.get(term).scoreOf(document));
    MaxScore idle = IDLE.take();
    MaxScore maxScore = idle == null ? new MaxScore() : idle;
    TopHits hits =
        maxScore.search(
            terms.toArray(new ScoredPostings[terms.size()]), k, order, filter(), rescorer);
    IDLE.giveBack(maxScore);
    return hits;
  }
}
