package lucenebm25.query;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.Query;

/**
 * A bag of words: for each field a group of optional terms. The groups' scores are added, or with a
 * {@code tieBreaker} below 1 the best one counts in full and the others in part.
 */
public record Bag(List<Group> groups, float tieBreaker) {
  public record Group(List<Query> terms, float weight) {}

  public static Query boosted(Query query, float boost) {
    return boost == 1 ? query : new BoostQuery(query, boost);
  }

  static Query anyOf(List<Query> queries) {
    BooleanQuery.Builder builder = new BooleanQuery.Builder();
    for (Query query : queries) {
      builder.add(query, Occur.SHOULD);
    }
    return builder.build();
  }

  boolean isEmpty() {
    for (Group group : groups) {
      if (!group.terms().isEmpty()) {
        return false;
      }
    }
    return true;
  }

  /** The same tree as the servers and Anserini build, which decides where scores are rounded. */
  public Query query() {
    List<Query> fields = new ArrayList<>();
    for (Group group : groups) {
      fields.add(boosted(anyOf(group.terms()), group.weight()));
    }
    return combine(fields, tieBreaker);
  }

  static Query combine(List<Query> fields, float tieBreaker) {
    return tieBreaker == 1 ? anyOf(fields) : new DisjunctionMaxQuery(fields, tieBreaker);
  }

  /** Whether Lucene rounds this group's sum to a float before it combines the groups. */
  public boolean roundsApart(Group group) {
    return groups.size() > 1 && (tieBreaker != 1 || group.weight() != 1);
  }

  /** What {@link #query} scores a document, from the scores of the groups' terms in order. */
  public float score(IntToDoubleFunction termScore) {
    double best = 0;
    double others = 0;
    int next = 0;
    for (Group group : groups) {
      double sum = 0;
      for (int left = group.terms().size(); left > 0; left--) {
        sum += termScore.applyAsDouble(next++);
      }
      if (roundsApart(group)) {
        sum = (float) sum;
      }
      others += Math.min(best, sum);
      best = Math.max(best, sum);
    }
    return (float) (best + others * tieBreaker);
  }
}
