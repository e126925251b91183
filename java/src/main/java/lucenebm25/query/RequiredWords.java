package lucenebm25.query;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lucenebm25.analysis.Analysis;
import lucenebm25.analysis.MatchQueries;
import lucenebm25.analysis.Text;
import lucenebm25.analysis.Tokens;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.BytesRef;

/**
 * Matches documents that hold enough of a query's words, in any of the fields that share an
 * analyzer. Being a class of its own keeps BooleanQuery from merging its terms with the scoring
 * ones, which would round the score differently.
 */
public final class RequiredWords extends Query {
  /** A word is there if all of its terms are, or one of its aliases. */
  private record Word(List<BytesRef> terms, List<BytesRef> aliases) {}

  public final Query matcher;

  private RequiredWords(Query matcher) {
    this.matcher = matcher;
  }

  /** {@code required} is a number of words, or as a Double a share of them. */
  static Query query(UserQuery query, List<Plan.Field> among, Number required, boolean hasPositions)
      throws IOException {
    Map<Analysis, List<Plan.Field>> byAnalyzer = new LinkedHashMap<>();
    for (Plan.Field field : among) {
      byAnalyzer.computeIfAbsent(field.analysis(), absent -> new ArrayList<>()).add(field);
    }
    List<Query> alternatives = new ArrayList<>();
    for (List<Plan.Field> fields : byAnalyzer.values()) {
      Set<Query> words = wordQueries(query, fields, hasPositions);
      double wanted = required.doubleValue() * (required instanceof Double ? words.size() : 1);
      BooleanQuery.Builder enough = new BooleanQuery.Builder();
      enough.setMinimumNumberShouldMatch((int) Math.min(words.size(), wanted + 1e-9));
      for (Query word : words) {
        enough.add(word, Occur.SHOULD);
      }
      alternatives.add(enough.build());
    }
    return new RequiredWords(Bag.anyOf(alternatives));
  }

  /** For each distinct word, a query that finds it in any of these fields. */
  private static Set<Query> wordQueries(
      UserQuery query, List<Plan.Field> fields, boolean hasPositions) throws IOException {
    Text text = Plan.textFor(query, fields.get(0));
    Set<Query> queries = new LinkedHashSet<>();
    if (!MatchQueries.hasAlternatives(fields.get(0).analysis(), text)) {
      for (Word word : words(text, fields.get(0))) {
        queries.add(wordQuery(word, fields));
      }
      return queries;
    }
    List<List<Query>> byField = new ArrayList<>();
    for (Plan.Field field : fields) {
      byField.add(MatchQueries.words(field.analysis(), field.name(), text, hasPositions, null));
    }
    for (int word = 0; word < byField.get(0).size(); word++) {
      List<Query> ways = new ArrayList<>();
      for (List<Query> words : byField) {
        ways.add(words.get(word));
      }
      queries.add(Bag.anyOf(ways));
    }
    return queries;
  }

  private static List<Word> words(Text text, Plan.Field field) throws IOException {
    List<Word> words = new ArrayList<>();
    try (Analysis.Reader reader = field.analysis().forQueries()) {
      Tokens tokens = reader.read(text);
      List<Integer> aliases = new ArrayList<>();
      for (int token = 0; token < tokens.size; token++) {
        if (tokens.role(token) == Tokens.ALIAS) {
          aliases.add(token);
        }
      }
      aliases.sort(Comparator.comparingInt(tokens::start));
      List<Integer> covering = new ArrayList<>();
      for (int token = 0, next = 0; token < tokens.size; token++) {
        int role = tokens.role(token);
        if (role == Tokens.WORD || role == Tokens.FIRST_PAIR) {
          words.add(new Word(new ArrayList<>(), new ArrayList<>()));
          while (next < aliases.size() && tokens.start(aliases.get(next)) <= tokens.start(token)) {
            covering.add(aliases.get(next++));
          }
          int end = tokens.end(token);
          covering.removeIf(alias -> tokens.end(alias) < end);
          for (int alias : covering) {
            words.getLast().aliases().add(BytesRef.deepCopyOf(tokens.term(alias)));
          }
        } else if (role != Tokens.NEXT_PAIR) {
          continue;
        }
        words.getLast().terms().add(BytesRef.deepCopyOf(tokens.term(token)));
      }
    }
    return words;
  }

  private static Query wordQuery(Word word, List<Plan.Field> fields) {
    List<Query> ways = new ArrayList<>();
    for (Plan.Field field : fields) {
      BooleanQuery.Builder all = new BooleanQuery.Builder();
      for (BytesRef term : word.terms()) {
        all.add(new TermQuery(new Term(field.name(), term)), Occur.MUST);
      }
      ways.add(all.build());
      for (BytesRef alias : word.aliases()) {
        ways.add(new TermQuery(new Term(field.name(), alias)));
      }
    }
    return Bag.anyOf(ways);
  }

  @Override
  public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost)
      throws IOException {
    return searcher.rewrite(matcher).createWeight(searcher, mode, boost);
  }

  @Override
  public void visit(QueryVisitor visitor) {
    visitor.visitLeaf(this);
  }

  @Override
  public String toString(String field) {
    return matcher.toString(field);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RequiredWords that && matcher.equals(that.matcher);
  }

  @Override
  public int hashCode() {
    return matcher.hashCode();
  }
}
