package lucenebm25.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.Query;

/**
 * Lucene's query for what was typed into a search box: plain words, expanded, and lenient syntax.
 */
final class TypedQuery {
  private final Plan plan;
  private final UserQuery.Typed typed;
  private final Bag plain;
  private final List<Expansion> expansions = new ArrayList<>();

  TypedQuery(Plan plan, UserQuery.Typed typed) throws IOException {
    this.plan = plan;
    this.typed = typed;
    plain = plan.bag(typed.plain(), plan.searched);
    for (UserQuery.Word word : typed.words()) {
      expansions.add(new Expansion(plan, plan.searched, word));
    }
  }

  /** The plain words and their expansions. Only where fields are summed is that still a bag. */
  Bag bag() {
    List<Bag.Group> groups = new ArrayList<>(plain.groups());
    groups.add(new Bag.Group(extras(), 1));
    return groups.getLast().terms().isEmpty() ? plain : new Bag(groups, 1);
  }

  /** Each query once: Lucene would merge two, and round their score otherwise than the cache. */
  private List<Query> extras() {
    Set<Query> seen = new HashSet<>();
    for (Bag.Group group : plain.groups()) {
      group.terms().forEach(term -> seen.add(term instanceof BoostQuery b ? b.getQuery() : term));
    }
    List<Query> extras = new ArrayList<>();
    for (Expansion expansion : expansions) {
      expansion.clauses.forEach(
          (query, boost) -> {
            if (seen.add(query)) {
              extras.add(Bag.boosted(query, boost));
            }
          });
    }
    return extras;
  }

  Query query() throws IOException {
    Query words = words();
    if (typed.parts().isEmpty()) {
      return words == null ? plain.query() : words;
    }
    Number required = plan.options.required();
    Occur unsigned = Double.valueOf(1).equals(required) ? Occur.MUST : Occur.SHOULD;
    List<BooleanClause> clauses = new ArrayList<>();
    if (words != null) {
      clauses.add(new BooleanClause(words, required == null ? Occur.SHOULD : Occur.MUST));
    }
    for (UserQuery.Part part : typed.parts()) {
      Query query = Syntax.part(part, plan);
      if (query != null) {
        clauses.add(
            new BooleanClause(query, part.occur() == Occur.SHOULD ? unsigned : part.occur()));
      }
    }
    return Syntax.together(clauses);
  }

  /** Null if there are none, or only stop words. */
  private Query words() throws IOException {
    List<Query> extras = extras();
    Number required = plan.options.required();
    if (extras.isEmpty() && plain.isEmpty()) {
      return null;
    } else if (typed.words().isEmpty() && required != null) {
      return plan.restrictedToWords(typed.plain(), plan.searched, required);
    }
    Query scored =
        plan.tieBreaker == 1 ? bag().query() : Bag.anyOf(List.of(plain.query(), Bag.anyOf(extras)));
    return required == null ? scored : Plan.restricted(scored, enoughWords(required));
  }

  private Query enoughWords(Number required) throws IOException {
    Set<Query> words = new HashSet<>();
    for (int i = 0; i < expansions.size(); i++) {
      UserQuery text = typed.words().get(i).text();
      List<Query> ways = new ArrayList<>(expansions.get(i).clauses.keySet());
      if (!plan.bag(text, plan.searched).isEmpty()) {
        ways.add(plan.restrictedToWords(text, plan.searched, 1.0));
      }
      if (!ways.isEmpty()) {
        words.add(Bag.anyOf(ways));
      }
    }
    double wanted = required.doubleValue() * (required instanceof Double ? words.size() : 1);
    BooleanQuery.Builder enough = new BooleanQuery.Builder();
    words.forEach(word -> enough.add(word, Occur.SHOULD));
    return enough.setMinimumNumberShouldMatch((int) Math.min(words.size(), wanted + 1e-9)).build();
  }
}
