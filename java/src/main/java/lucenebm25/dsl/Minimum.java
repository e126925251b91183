package lucenebm25.dsl;

import java.util.List;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.Query;

/** One rule of a minimum should match. A negative amount counts the clauses that may fail. */
public record Minimum(int above, int amount, boolean isPercent) {
  /** Any query but a boolean one is left as it is. */
  static Query apply(List<Minimum> rules, Query query) {
    if (rules.isEmpty() || !(query instanceof BooleanQuery bool)) {
      return query;
    }
    int optional = bool.getClauses(Occur.SHOULD).size();
    int required = optional;
    for (int i = 0; i < rules.size() && optional > rules.get(i).above; i++) {
      required = rules.get(i).of(optional);
    }
    BooleanQuery.Builder builder = new BooleanQuery.Builder();
    for (BooleanClause clause : bool) {
      builder.add(clause);
    }
    return builder.setMinimumNumberShouldMatch(Math.max(0, required)).build();
  }

  private int of(int optional) {
    // In float, as on the servers: this decides which side of a whole number a share falls on.
    float share = isPercent ? (long) optional * amount * (1 / 100f) : amount;
    return (share < 0 ? optional : 0) + (int) share;
  }
}
