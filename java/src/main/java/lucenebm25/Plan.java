package lucenebm25;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.CombinedFieldQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.BytesRef;

/**
 * The options of a search, and how they turn a query into Lucene's. Searching, counting, scoring,
 * explaining and highlighting all start here, which is why they agree.
 *
 * <p>A query is a text as {@link Analysis} takes it; {texts}, one for each field of the index;
 * {terms, weights}; or {syntax, pieces}.
 */
final class Plan {
  /** A text field of the index. A weight of zero leaves it out unless query syntax names it. */
  record Field(int number, String name, Analysis analysis, float weight, double b) {}

  final Snapshot snapshot;
  final Formula formula;
  final IndexSearcher searcher;
  final List<Field> fields = new ArrayList<>();
  final List<Field> searched = new ArrayList<>();
  final float tieBreaker;
  final BytesRef packedFilter;
  final Message options;
  private Query filter;

  Plan(Message request) {
    snapshot = Snapshot.of(request);
    options = request.message("options");
    formula = Formula.of(options);
    searcher = snapshot.searcher(formula);
    tieBreaker = options.number("tie_breaker").floatValue();
    packedFilter = options.bytes("filter");
    for (Message spec : options.messages("fields")) {
      Field field =
          new Field(
              fields.size(),
              spec.string("name"),
              spec.handle("analyzer", Analysis.class),
              spec.number("weight").floatValue(),
              spec.number("b").doubleValue());
      fields.add(field);
      if (field.weight() > 0) {
        searched.add(field);
      }
    }
  }

  synchronized Query filter() {
    if (filter == null) {
      filter = Filters.parse(packedFilter);
    }
    return filter;
  }

  int count(Object query) throws IOException {
    return searcher.count(filtered(query(query)));
  }

  Query filtered(Query query) {
    return packedFilter == null ? query : restricted(query, filter());
  }

  private static Query restricted(Query query, Query restriction) {
    return new BooleanQuery.Builder().add(query, Occur.MUST).add(restriction, Occur.FILTER).build();
  }

  /** Whether the query is no more than its {@link #bag}. */
  boolean isBag(Object query) {
    return !options.has("required") && !(query instanceof Message form && form.has("syntax"));
  }

  Query query(Object query) throws IOException {
    if (query instanceof Message form && form.has("syntax")) {
      return Syntax.parse(form, this);
    }
    return options.has("required")
        ? restrictedToWords(query, searched, options.number("required"))
        : bag(query, searched).query();
  }

  Query restrictedToWords(Object query, List<Field> among, Number required) throws IOException {
    Bag bag = bag(query, among);
    boolean oneWord = bag.groups().stream().allMatch(group -> group.terms().size() <= 1);
    return oneWord
        ? bag.query()
        : restricted(bag.query(), RequiredWords.query(query, among, required));
  }

  Bag bag(Object query, List<Field> among) throws IOException {
    boolean asOne = options.flag("combined") && among.size() > 1;
    List<Bag.Group> groups = new ArrayList<>();
    for (Field field : asOne ? among.subList(0, 1) : among) {
      List<Query> terms = new ArrayList<>();
      for (Map.Entry<BytesRef, Float> term : weightedTerms(query, field).entrySet()) {
        Query scored = termQuery(term.getKey(), asOne ? among : List.of(field));
        terms.add(Bag.boosted(scored, term.getValue()));
      }
      boolean weightIsInside = asOne || formula.kind() == Formula.Kind.BM25F;
      groups.add(new Bag.Group(terms, weightIsInside ? 1 : field.weight()));
    }
    return new Bag(groups, tieBreaker);
  }

  static Object textFor(Object query, Field field) {
    return query instanceof Message form && form.has("texts")
        ? form.list("texts").get(field.number())
        : query;
  }

  private Map<BytesRef, Float> weightedTerms(Object query, Field field) throws IOException {
    Map<BytesRef, Float> weights = new LinkedHashMap<>();
    if (query instanceof Message form && form.has("weights")) {
      for (int i = 0; i < form.list("terms").size(); i++) {
        float weight = ((Number) form.list("weights").get(i)).floatValue();
        weights.put(BytesRef.deepCopyOf((BytesRef) form.list("terms").get(i)), weight);
      }
      return weights;
    }
    try (Analysis.Cutter cutter = field.analysis().cutter()) {
      Tokens tokens = cutter.cut(textFor(query, field));
      for (int token = 0; token < tokens.size; token++) {
        BytesRef term = BytesRef.deepCopyOf(tokens.term(token));
        Float earlier = weights.put(term, 1f);
        if (earlier != null) {
          weights.put(term, earlier + 1);
        }
      }
    }
    if (options.has("k3")) {
      double k3 = options.number("k3").doubleValue();
      weights.replaceAll((term, count) -> (float) ((k3 + 1) * count / (k3 + count)));
    }
    return weights;
  }

  private Query termQuery(BytesRef term, List<Field> among) {
    if (!formula.isLucene()) {
      List<ExactQuery.Part> parts = new ArrayList<>();
      for (Field field : among) {
        double weight = formula.kind() == Formula.Kind.BM25F ? field.weight() : 1;
        parts.add(new ExactQuery.Part(field.name(), weight, field.b()));
      }
      return new ExactQuery(term, parts, formula, snapshot.lengths);
    } else if (among.size() == 1) {
      return new TermQuery(new Term(among.get(0).name(), term));
    }
    CombinedFieldQuery.Builder builder = new CombinedFieldQuery.Builder(term);
    for (Field field : among) {
      builder.addField(field.name(), field.weight());
    }
    return builder.build();
  }

  /** The query's CJK characters that are only parts of its words. */
  Set<BytesRef> looseCharacters(Object query, Field field) throws IOException {
    Set<BytesRef> loose = new HashSet<>();
    if (query instanceof Message form && form.has("syntax")) {
      for (Object piece : form.list("pieces")) {
        loose.addAll(looseCharacters(piece, field));
      }
    } else if (textFor(query, field) instanceof Message text && text.has("words")) {
      try (Analysis.Cutter cutter = field.analysis().cutter()) {
        Tokens tokens = cutter.cut(text);
        for (int token = 0; token < tokens.size; token++) {
          if (tokens.role(token) == Tokens.CHARACTER) {
            loose.add(BytesRef.deepCopyOf(tokens.term(token)));
          }
        }
      }
    }
    return loose;
  }
}
