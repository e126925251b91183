package lucenebm25.cache;

import java.util.ArrayList;
import java.util.List;
import lucenebm25.query.Bag;
import lucenebm25.scoring.ExactQuery;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.CombinedFieldQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.SynonymQuery;
import org.apache.lucene.search.TermQuery;

/** Recognizes a bag of words in a rewritten query, whichever parser or option made it. */
final class Bags {
  private Bags() {}

  /** Null if the query is anything else. */
  static Bag in(Query rewritten) {
    Bag.Group only = group(rewritten);
    if (only != null) {
      return new Bag(List.of(only), 1);
    }
    List<Query> fields = alternatives(rewritten);
    float tieBreaker = 1;
    if (rewritten instanceof DisjunctionMaxQuery best) {
      fields = new ArrayList<>(best.getDisjuncts());
      tieBreaker = best.getTieBreakerMultiplier();
    }
    List<Bag.Group> groups = new ArrayList<>();
    for (int i = 0; fields != null && i < fields.size(); i++) {
      groups.add(group(fields.get(i)));
    }
    return fields == null || groups.contains(null) ? null : new Bag(groups, tieBreaker);
  }

  private static Bag.Group group(Query query) {
    if (isTerm(query)) {
      return new Bag.Group(List.of(query), 1);
    }
    BoostQuery boosted = query instanceof BoostQuery boost ? boost : null;
    List<Query> terms = alternatives(boosted == null ? query : boosted.getQuery());
    for (int i = 0; terms != null && i < terms.size(); i++) {
      terms = isTerm(terms.get(i)) ? terms : null;
    }
    return terms == null ? null : new Bag.Group(terms, boosted == null ? 1 : boosted.getBoost());
  }

  private static List<Query> alternatives(Query query) {
    if (!(query instanceof BooleanQuery clauses) || clauses.getMinimumNumberShouldMatch() > 0) {
      return null;
    }
    List<Query> alternatives = new ArrayList<>();
    for (BooleanClause clause : clauses) {
      if (clause.occur() != BooleanClause.Occur.SHOULD) {
        return null;
      }
      alternatives.add(clause.query());
    }
    return alternatives;
  }

  private static boolean isTerm(Query query) {
    return query instanceof BoostQuery boosted
        ? isTerm(boosted.getQuery())
        : query instanceof TermQuery term && term.getTermStates() == null
            || query instanceof SynonymQuery
            || query instanceof CombinedFieldQuery
            || query instanceof ExactQuery;
  }
}
