package lucenebm25.cache;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.Similarity.SimScorer;
import org.apache.lucene.util.FixedBitSet;

/** An exact phrase over decoded positions, scored by Lucene's similarity as PhraseQuery is. */
final class CachedPhrase {
  /** A term's documents in a part, each with where its positions start. */
  private record Positions(int size, int[] documents, DocumentSet common, int[] starts, int[] all) {

    int frequency(int place) {
      return starts[place + 1] - starts[place];
    }
  }

  private final Positions[] terms;
  private final int[] distances;
  private final int[] places;
  private final int rarest;
  private final byte[] norms;
  private final SimScorer scorer;

  private CachedPhrase(Positions[] terms, int[] distances, byte[] norms, SimScorer scorer) {
    this.norms = norms;
    this.scorer = scorer;
    this.terms = terms;
    this.distances = distances;
    places = new int[terms.length];
    int least = 0;
    for (int i = 1; i < terms.length; i++) {
      least = terms[i].size < terms[least].size ? i : least;
    }
    rarest = least;
  }

  /** One for each part, or none if a term is in no document. Null if the cache has no room. */
  static CachedPhrase[] of(PhraseQuery phrase, TermScores scores) throws IOException {
    Term[] words = phrase.getTerms();
    Positions[][] terms = new Positions[scores.parts.length][words.length];
    TermStatistics[] statistics = new TermStatistics[words.length];
    for (int i = 0; i < words.length; i++) {
      int documents = 0;
      long occurrences = 0;
      for (int part = 0; part < terms.length; part++) {
        if ((terms[part][i] = positions(scores.parts[part], words[i])) == null) {
          return null;
        }
        documents += terms[part][i].size;
        occurrences += terms[part][i].all.length;
      }
      if (documents == 0) {
        return new CachedPhrase[0];
      }
      statistics[i] = scores.searcher.termStatistics(words[i], documents, occurrences);
    }
    SimScorer scorer = scores.scorer(phrase.getField(), 1, statistics);
    CachedPhrase[] phrases = new CachedPhrase[terms.length];
    for (int part = 0; part < terms.length; part++) {
      byte[] norms = PostingsReader.norms(scores.parts[part], phrase.getField());
      if (norms == null) {
        return null;
      }
      phrases[part] = new CachedPhrase(terms[part], phrase.getPositions(), norms, scorer);
    }
    return phrases;
  }

  /** {@code filter} may be null. */
  void collect(FixedBitSet filter, TopK top) {
    Positions lead = terms[rarest];
    for (int at = 0; at < lead.size; at++) {
      int document = lead.documents[at];
      places[rarest] = at;
      if (othersHold(document)
          && scorer.score(mostFrequency(), norms[document]) >= top.least()
          && (filter == null || filter.get(document))) {
        int frequency = frequency();
        if (frequency > 0) {
          top.add(document, scorer.score(frequency, norms[document]));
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

  private static Positions positions(Part part, Term term) throws IOException {
    Positions positions = (Positions) part.shared.cache.get(List.of(term));
    if (positions != null) {
      return positions;
    }
    Terms terms = part.terms(term.field());
    TermsEnum found = terms.iterator();
    boolean isThere = found.seekExact(term.bytes());
    int count = isThere ? found.docFreq() : 0;
    long occurrences = isThere ? found.totalTermFreq() : 0;
    long bytes = 8L * count + 4 * occurrences + DocumentSet.bytes(count, part.size);
    if (!Cache.hasRoom(bytes)
        || occurrences > Integer.MAX_VALUE / 2
        || isThere && !hasPositions(part, term.field())) {
      return null;
    }
    int[] documents = new int[count + 1];
    int[] starts = new int[count + 1];
    int[] all = new int[(int) occurrences];
    PostingsEnum postings = isThere ? found.postings(null, PostingsEnum.POSITIONS) : null;
    for (int place = 0; place < count; place++) {
      documents[place] = postings.nextDoc();
      starts[place + 1] = starts[place] + postings.freq();
      for (int at = starts[place]; at < starts[place + 1]; at++) {
        all[at] = postings.nextPosition();
      }
    }
    documents[count] = DocIdSetIterator.NO_MORE_DOCS;
    positions =
        new Positions(
            count, documents, DocumentSet.ifCommon(documents, count, part.size), starts, all);
    part.shared.cache.put(List.of(term), positions, bytes);
    return positions;
  }

  private static boolean hasPositions(Part part, String field) throws IOException {
    for (LeafReaderContext leaf : part.leaves) {
      Terms terms = leaf.reader().terms(field);
      if (terms != null && !terms.hasPositions()) {
        return false;
      }
    }
    return true;
  }
}
