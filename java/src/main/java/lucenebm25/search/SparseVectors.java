package lucenebm25.search;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import lucenebm25.cache.FilterBits;
import lucenebm25.query.Bag;
import lucenebm25.query.Options;
import lucenebm25.query.Plan;
import lucenebm25.query.UserQuery;
import lucenebm25.read.Commit;
import lucenebm25.read.Documents;
import lucenebm25.util.Operation;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BitSetIterator;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.FixedBitSet;

/**
 * A {@link Bag}'s score as a dot product. A dimension is a term of one group of fields; a document
 * holds what the term's own scorer gives it, and a query holds the boosts.
 */
public final class SparseVectors {
  private final Plan plan;
  private final IndexReader reader;
  private final List<List<Plan.Field>> groups;

  private final List<Object> dimensions = new ArrayList<>();
  private int[] rows = new int[0];
  private int[] columns = new int[0];
  private float[] values = new float[0];
  private int size;

  /** See {@link #query}. */
  public record OfQuery(Commit index, Options options, UserQuery query) implements Operation {
    @Override
    public Object run() throws IOException {
      return new SparseVectors(new Plan(index, options)).query(query);
    }
  }

  /** See {@link #documents}. */
  public record OfDocuments(Commit index, Options options, int start, int entries)
      implements Operation {
    @Override
    public Object run() throws IOException {
      return new SparseVectors(new Plan(index, options)).documents(start, entries);
    }
  }

  private SparseVectors(Plan plan) {
    this.plan = plan;
    reader = plan.commit.reader;
    groups =
        plan.options.combined()
            ? List.of(plan.searched)
            : plan.searched.stream().map(List::of).toList();
  }

  private static String name(List<Plan.Field> group) {
    return String.join("\n", group.stream().map(Plan.Field::name).toList());
  }

  /** The dimensions, each as its group's name and its term, and their weights. */
  List<Object> query(UserQuery query) throws IOException {
    List<Float> weights = new ArrayList<>();
    for (List<Plan.Field> group : groups) {
      Bag.Group bag = plan.bag(query, group).groups().getFirst();
      for (Query clause : bag.terms()) {
        TreeSet<Term> terms = new TreeSet<>();
        clause.visit(QueryVisitor.termCollector(terms));
        dimensions.add(List.of(name(group), terms.first().bytes()));
        weights.add(bag.weight() * (clause instanceof BoostQuery boosted ? boosted.getBoost() : 1));
      }
    }
    return List.of(dimensions, weights);
  }

  /**
   * The documents from {@code start} that hold about so many {@code entries}: their ids and Lucene
   * numbers, the dimensions, each entry's document, dimension and value, and the next start or
   * null.
   */
  List<Object> documents(int start, int entries) throws IOException {
    long postings = 1;
    for (Plan.Field field : plan.searched) {
      postings += reader.getSumDocFreq(field.name());
    }
    long share = 1 + (long) entries * reader.maxDoc() / postings;
    int end = (int) Math.min(reader.maxDoc(), start + share);
    FixedBitSet passing = FilterBits.of(plan.commit, plan.options.filter());
    int[] documents = new int[passing.cardinality(start, end)];
    DocIdSetIterator each = new BitSetIterator(passing, 0);
    for (int i = 0; i < documents.length; i++) {
      documents[i] = i == 0 ? each.advance(start) : each.nextDoc();
    }
    if (documents.length > 0) {
      for (List<Plan.Field> group : groups) {
        addTerms(group, documents[0], documents[documents.length - 1] + 1, passing);
      }
    }
    return Arrays.asList(
        Documents.ids(reader, documents),
        documents,
        dimensions,
        Arrays.copyOf(rows, size),
        Arrays.copyOf(columns, size),
        Arrays.copyOf(values, size),
        end < reader.maxDoc() ? Integer.valueOf(end) : null);
  }

  private void addTerms(List<Plan.Field> group, int start, int end, FixedBitSet passing)
      throws IOException {
    String name = name(group);
    Set<BytesRef> done = new HashSet<>();
    for (Plan.Field field : group) {
      Terms terms = MultiTerms.getTerms(reader, field.name());
      TermsEnum each = terms == null ? TermsEnum.EMPTY : terms.iterator();
      for (PostingsEnum postings = null; each.next() != null; ) {
        postings = each.postings(postings, PostingsEnum.NONE);
        if (postings.advance(start) < end && !done.contains(each.term())) {
          BytesRef term = BytesRef.deepCopyOf(each.term());
          done.add(term);
          UserQuery alone = new UserQuery.Weighted(List.of(term), List.of(1f));
          int before = size;
          addScores(
              plan.bag(alone, group).groups().getFirst().terms().getFirst(), start, end, passing);
          if (size > before) {
            dimensions.add(List.of(name, term));
          }
        }
      }
    }
  }

  private void addScores(Query term, int start, int end, FixedBitSet passing) throws IOException {
    Weight weight = term.createWeight(plan.searcher, ScoreMode.COMPLETE, 1);
    for (LeafReaderContext leaf : reader.leaves()) {
      int first = Math.max(0, start - leaf.docBase);
      int last = Math.min(leaf.reader().maxDoc(), end - leaf.docBase);
      Scorer scorer = first < last ? weight.scorer(leaf) : null;
      DocIdSetIterator matches = scorer == null ? DocIdSetIterator.empty() : scorer.iterator();
      for (int document = matches.advance(first); document < last; document = matches.nextDoc()) {
        if (passing.get(leaf.docBase + document)) {
          add(leaf.docBase + document, scorer.score());
        }
      }
    }
  }

  private void add(int document, float value) {
    if (value > 0) {
      rows = ArrayUtil.grow(rows, size + 1);
      columns = ArrayUtil.grow(columns, size + 1);
      values = ArrayUtil.grow(values, size + 1);
      rows[size] = document;
      columns[size] = dimensions.size();
      values[size++] = value;
    }
  }
}
