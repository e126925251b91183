package lucenebm25.cache;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import lucenebm25.query.Plan;
import lucenebm25.read.Commit;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.Similarity.SimScorer;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.FixedBitSet;

/** An exact phrase over decoded positions, scored by Lucene's similarity as PhraseQuery is. */
public final class CachedPhrase {
  /** A term's live documents, each with its norm and where its positions start. */
  private record Positions(
      TermStatistics statistics,
      int size,
      int[] documents,
      DocumentSet common,
      byte[] norms,
      int[] starts,
      int[] all) {

    int frequency(int place) {
      return starts[place + 1] - starts[place];
    }
  }

  private final Positions[] terms;
  private final int[] distances;
  private final int[] places;
  private final int rarest;

  private CachedPhrase(Positions[] terms, int[] distances) {
    this.terms = terms;
    this.distances = distances;
    places = new int[terms.length];
    int least = 0;
    for (int i = 1; i < terms.length; i++) {
      least = terms[i].size < terms[least].size ? i : least;
    }
    rarest = least;
  }

  /** Null if the cache has no room. {@code filter} may be null. */
  public static TopHits search(
      Plan plan, PhraseQuery phrase, int k, IdOrder order, FixedBitSet filter) throws IOException {
    Positions[] terms = new Positions[phrase.getTerms().length];
    TermStatistics[] statistics = new TermStatistics[terms.length];
    for (int i = 0; i < terms.length; i++) {
      if ((terms[i] = positions(plan.commit, phrase.getTerms()[i])) == null) {
        return null;
      } else if ((statistics[i] = terms[i].statistics) == null) {
        return new TopHits(new int[0], new float[0]);
      }
    }
    var field = plan.searcher.collectionStatistics(phrase.getField());
    SimScorer scorer = plan.searcher.getSimilarity().scorer(1, field, statistics);
    TopK top = new TopK();
    top.reset(order, k, 0);
    new CachedPhrase(terms, phrase.getPositions()).collect(scorer, filter, top);
    return top.finish();
  }

  private void collect(SimScorer scorer, FixedBitSet filter, TopK top) {
    Positions lead = terms[rarest];
    for (int at = 0; at < lead.size; at++) {
      int document = lead.documents[at];
      places[rarest] = at;
      if (othersHold(document)
          && scorer.score(mostFrequency(), lead.norms[at]) >= top.least()
          && (filter == null || filter.get(document))) {
        int frequency = frequency();
        if (frequency > 0) {
          top.add(document, scorer.score(frequency, lead.norms[at]));
        }
      }
    }
  }

  private boolean othersHold(int document) {
    for (int i = 0; i < terms.length; i++) {
      Positions term = terms[i];
      if (i == rarest) {
        continue;
      } else if (term.common != null) {
        if (term.common.bit(document) == 0) {
          return false;
        }
        places[i] = term.common.placeOf(document);
        continue;
      }
      while (term.documents[places[i]] < document) {
        places[i]++;
      }
      if (term.documents[places[i]] != document) {
        return false;
      }
    }
    return true;
  }

  /** The phrase occurs no more often than any of its terms. */
  private int mostFrequency() {
    int most = Integer.MAX_VALUE;
    for (int i = 0; i < terms.length; i++) {
      most = Math.min(most, terms[i].frequency(places[i]));
    }
    return most;
  }

  private int frequency() {
    Positions lead = terms[rarest];
    int frequency = 0;
    for (int at = lead.starts[places[rarest]]; at < lead.starts[places[rarest] + 1]; at++) {
      frequency += startsAt(lead.all[at] - distances[rarest]) ? 1 : 0;
    }
    return frequency;
  }

  private boolean startsAt(int position) {
    for (int i = 0; i < terms.length; i++) {
      int from = terms[i].starts[places[i]];
      int to = terms[i].starts[places[i] + 1];
      if (i != rarest && Arrays.binarySearch(terms[i].all, from, to, position + distances[i]) < 0) {
        return false;
      }
    }
    return true;
  }

  private static Positions positions(Commit commit, Term term) throws IOException {
    Positions positions = (Positions) Cache.get(commit, null, List.of(term));
    if (positions != null) {
      return positions;
    }
    int documents = commit.reader.docFreq(term);
    long occurrences = commit.reader.totalTermFreq(term);
    long bytes =
        9L * documents + 4 * occurrences + DocumentSet.bytes(documents, commit.reader.maxDoc());
    if (!Cache.hasRoom(bytes) || occurrences > Integer.MAX_VALUE / 2) {
      return null;
    }
    positions = decode(commit.reader, term, documents, (int) occurrences);
    Cache.put(commit, null, List.of(term), positions, bytes);
    return positions;
  }

  private static Positions decode(IndexReader reader, Term term, int count, int occurrences)
      throws IOException {
    int[] documents = new int[count + 1];
    int[] starts = new int[count + 1];
    byte[] norms = new byte[count];
    int[] all = new int[occurrences];
    int size = 0;
    for (LeafReaderContext leaf : reader.leaves()) {
      PostingsEnum postings = leaf.reader().postings(term, PostingsEnum.POSITIONS);
      NumericDocValues lengths = leaf.reader().getNormValues(term.field());
      Bits live = leaf.reader().getLiveDocs();
      while (postings != null && postings.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
        if (live == null || live.get(postings.docID())) {
          documents[size] = leaf.docBase + postings.docID();
          boolean hasNorm = lengths != null && lengths.advanceExact(postings.docID());
          norms[size] = hasNorm ? (byte) lengths.longValue() : 1;
          starts[size + 1] = starts[size] + postings.freq();
          for (int at = starts[size++]; at < starts[size]; at++) {
            all[at] = postings.nextPosition();
          }
        }
      }
    }
    documents[size] = DocIdSetIterator.NO_MORE_DOCS;
    var statistics = count == 0 ? null : new TermStatistics(term.bytes(), count, occurrences);
    return new Positions(
        statistics,
        size,
        documents,
        DocumentSet.ifCommon(documents, size, reader.maxDoc()),
        norms,
        starts,
        all);
  }
}
