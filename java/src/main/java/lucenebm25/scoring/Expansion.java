package lucenebm25.scoring;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A query after relevance feedback. Every step rounds to a float where Anserini's does, since the
 * last bit of a weight decides the order of near ties.
 */
public sealed interface Expansion {
  Comparator<Map.Entry<String, Float>> LARGEST_FIRST =
      (left, right) -> {
        int byWeight = Float.compare(right.getValue(), left.getValue());
        return byWeight != 0 ? byWeight : left.getKey().compareTo(right.getKey());
      };

  /** A hit of the first search, with the counts of the terms that it offers. */
  record Hit(Map<String, Float> counts, float score) {}

  /** Positive weights by term, largest first. {@code worst} starts with the very worst. */
  Map<String, Float> of(Map<String, Float> query, List<Hit> best, List<Hit> worst);

  record Rm3(int terms, float originalWeight) implements Expansion {
    @Override
    public Map<String, Float> of(Map<String, Float> query, List<Hit> best, List<Hit> worst) {
      Map<String, Float> model = new HashMap<>();
      for (Hit hit : best) {
        float length = (float) sum(hit.counts());
        hit.counts()
            .forEach((term, count) -> model.merge(term, count / length * hit.score(), Float::sum));
      }
      Map<String, Float> kept = largest(model, terms);
      Map<String, Float> learnt = divided(kept, sum(kept));
      Map<String, Float> own = divided(query, sum(query));
      float share = best.isEmpty() || learnt.isEmpty() && originalWeight == 0 ? 1 : originalWeight;
      Map<String, Float> mixed = new HashMap<>(own);
      mixed.putAll(learnt);
      mixed.replaceAll(
          (term, either) -> (float) (share * at(own, term) + (1.0 - share) * at(learnt, term)));
      return largest(mixed, mixed.size());
    }
  }

  record Rocchio(int terms, float alpha, float beta, float gamma) implements Expansion {
    @Override
    public Map<String, Float> of(Map<String, Float> query, List<Hit> best, List<Hit> worst) {
      Map<String, Float> own = divided(query, length(query));
      Map<String, Float> toward = mean(best);
      Map<String, Float> away = mean(worst);
      Map<String, Float> mixed = new HashMap<>(own);
      mixed.putAll(toward);
      mixed.replaceAll(
          (term, either) ->
              alpha * at(own, term) + beta * at(toward, term) - gamma * at(away, term));
      return largest(mixed, mixed.size());
    }

    private Map<String, Float> mean(List<Hit> hits) {
      Map<String, Float> total = new HashMap<>();
      for (Hit hit : hits) {
        float length = (float) length(hit.counts());
        hit.counts().forEach((term, count) -> total.merge(term, count / length, Float::sum));
      }
      total.replaceAll((term, sum) -> sum / hits.size());
      Map<String, Float> kept = largest(total, terms);
      return divided(kept, length(kept));
    }
  }

  private static float at(Map<String, Float> weights, String term) {
    return weights.getOrDefault(term, 0f);
  }

  private static double sum(Map<String, Float> weights) {
    double sum = 0;
    for (float weight : weights.values()) {
      sum += weight;
    }
    return sum;
  }

  private static double length(Map<String, Float> weights) {
    double squares = 0;
    for (double weight : weights.values()) {
      squares += weight * weight;
    }
    return Math.sqrt(squares);
  }

  private static Map<String, Float> divided(Map<String, Float> weights, double divisor) {
    Map<String, Float> divided = new HashMap<>(weights);
    divided.replaceAll((term, weight) -> (float) (weight / divisor));
    return divided;
  }

  private static Map<String, Float> largest(Map<String, Float> weights, int most) {
    List<Map.Entry<String, Float>> entries = new ArrayList<>(weights.entrySet());
    entries.sort(LARGEST_FIRST);
    Map<String, Float> largest = new LinkedHashMap<>();
    for (Map.Entry<String, Float> entry : entries) {
      if (largest.size() < most && entry.getValue() > 0) {
        largest.put(entry.getKey(), entry.getValue());
      }
    }
    return largest;
  }
}
