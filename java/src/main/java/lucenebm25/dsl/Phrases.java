package lucenebm25.dsl;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.lucene.index.MultiTerms;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.MultiPhraseQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.StringHelper;

/** Phrases: plain, with several terms at a position, or with an unfinished last word. */
final class Phrases {
  private Phrases() {}

  static Query query(Node.Phrase phrase) {
    if (phrase.expansions() > 0) {
      return new Unfinished(phrase);
    } else if (phrase.terms().stream().anyMatch(terms -> terms.size() > 1)) {
      return withAlternatives(phrase, phrase.terms());
    }
    PhraseQuery.Builder builder = new PhraseQuery.Builder().setSlop(phrase.slop());
    for (int i = 0; i < phrase.terms().size(); i++) {
      Term term = new Term(phrase.field(), phrase.terms().get(i).getFirst());
      builder.add(term, phrase.positions().get(i));
    }
    return builder.build();
  }

  private static Query withAlternatives(Node.Phrase phrase, List<List<BytesRef>> terms) {
    MultiPhraseQuery.Builder builder = new MultiPhraseQuery.Builder().setSlop(phrase.slop());
    for (int i = 0; i < terms.size(); i++) {
      builder.add(inField(phrase, terms.get(i)), phrase.positions().get(i));
    }
    return builder.build();
  }

  private static Term[] inField(Node.Phrase phrase, List<BytesRef> terms) {
    return terms.stream().map(term -> new Term(phrase.field(), term)).toArray(Term[]::new);
  }

  /** The last word stands for the first terms, in the dictionary's order, that begin with it. */
  private static final class Unfinished extends Query {
    private final Node.Phrase phrase;

    Unfinished(Node.Phrase phrase) {
      this.phrase = phrase;
    }

    @Override
    public Query rewrite(IndexSearcher searcher) throws IOException {
      Terms all = MultiTerms.getTerms(searcher.getIndexReader(), phrase.field());
      TermsEnum dictionary = all == null ? TermsEnum.EMPTY : all.iterator();
      SortedSet<BytesRef> endings = new TreeSet<>();
      for (BytesRef start : phrase.terms().getLast()) {
        boolean hasAny = dictionary.seekCeil(start) != TermsEnum.SeekStatus.END;
        BytesRef term = hasAny ? dictionary.term() : null;
        while (term != null
            && StringHelper.startsWith(term, start)
            && endings.size() < phrase.expansions()) {
          endings.add(BytesRef.deepCopyOf(term));
          term = dictionary.next();
        }
      }
      List<List<BytesRef>> terms = new ArrayList<>(phrase.terms());
      terms.set(terms.size() - 1, List.copyOf(endings));
      return endings.isEmpty() ? new MatchNoDocsQuery() : withAlternatives(phrase, terms);
    }

    @Override
    public void visit(QueryVisitor visitor) {
      for (List<BytesRef> terms : phrase.terms().subList(0, phrase.terms().size() - 1)) {
        visitor.consumeTerms(this, inField(phrase, terms));
      }
      for (Term start : inField(phrase, phrase.terms().getLast())) {
        new PrefixQuery(start).visit(visitor);
      }
    }

    @Override
    public String toString(String field) {
      return withAlternatives(phrase, phrase.terms()).toString(field) + "*";
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Unfinished that && phrase.equals(that.phrase);
    }

    @Override
    public int hashCode() {
      return phrase.hashCode();
    }
  }
}
