package lucenebm25.query;

import java.io.IOException;
import java.util.Objects;
import java.util.SortedSet;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.ConstantScoreScorer;
import org.apache.lucene.search.ConstantScoreWeight;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PrefixQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.ScorerSupplier;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.BitSetIterator;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.FixedBitSet;
import org.apache.lucene.util.StringHelper;

/**
 * Gives one score to the documents with a word that starts with a prefix. Their tokens mostly start
 * with it too; the others are listed, as "run" is for "runni". Unlike Lucene's PrefixQuery it needs
 * no rewriting and knows its number of matches, so the cache can hold it as it holds a term.
 */
public final class CompletionsQuery extends Query {
  private final Term prefix;
  private final SortedSet<BytesRef> others;

  CompletionsQuery(Term prefix, SortedSet<BytesRef> others) {
    this.prefix = prefix;
    this.others = others;
  }

  public Term prefix() {
    return prefix;
  }

  @Override
  public Weight createWeight(IndexSearcher searcher, ScoreMode mode, float boost) {
    return new ConstantScoreWeight(this, boost) {
      @Override
      public ScorerSupplier scorerSupplier(LeafReaderContext leaf) throws IOException {
        Terms terms = leaf.reader().terms(prefix.field());
        return terms == null
            ? null
            : new DefaultScorerSupplier(
                new ConstantScoreScorer(score(), mode, holders(terms, leaf.reader().maxDoc())));
      }

      @Override
      public boolean isCacheable(LeafReaderContext leaf) {
        return true;
      }
    };
  }

  private DocIdSetIterator holders(Terms terms, int maxDoc) throws IOException {
    FixedBitSet matches = new FixedBitSet(maxDoc);
    TermsEnum tokens = terms.iterator();
    PostingsEnum postings = null;
    for (BytesRef token : others) {
      if (tokens.seekExact(token)) {
        matches.or(postings = tokens.postings(postings, PostingsEnum.NONE));
      }
    }
    boolean hasMore = tokens.seekCeil(prefix.bytes()) != TermsEnum.SeekStatus.END;
    while (hasMore && StringHelper.startsWith(tokens.term(), prefix.bytes())) {
      matches.or(postings = tokens.postings(postings, PostingsEnum.NONE));
      hasMore = tokens.next() != null;
    }
    return new BitSetIterator(matches, matches.cardinality());
  }

  @Override
  public void visit(QueryVisitor visitor) {
    new PrefixQuery(prefix).visit(visitor);
    if (visitor.acceptField(prefix.field())) {
      visitor.consumeTerms(
          this, others.stream().map(token -> new Term(prefix.field(), token)).toArray(Term[]::new));
    }
  }

  @Override
  public String toString(String field) {
    return (prefix.field().equals(field) ? "" : prefix.field() + ":") + prefix.text() + "*";
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof CompletionsQuery that
        && prefix.equals(that.prefix)
        && others.equals(that.others);
  }

  @Override
  public int hashCode() {
    return Objects.hash(prefix, others);
  }
}
