package lucenebm25.query;

import java.util.Locale;
import lucenebm25.columns.Column;
import lucenebm25.columns.ColumnSpec;
import lucenebm25.util.Failure;

/**
 * A function of a document's metadata. Each step is in the precision and order of the servers'
 * function_score, so that scores are equal to the bit.
 */
public sealed interface ScoreFunction {
  String key();

  ColumnSpec column();

  /** The function's value for a document of the segment that {@code values} belongs to. */
  double of(Column values, int document);

  /** The servers' field_value_factor. Without {@code missing}, a lack of value gives 1. */
  record Factor(String key, ColumnSpec column, float factor, Modifier modifier, Double missing)
      implements ScoreFunction {
    @Override
    public double of(Column values, int document) {
      boolean hasValue = values.count(document) > 0;
      if (!hasValue && missing == null) {
        return 1;
      }
      double value = hasValue ? values.number(values.ordinal(document, 0)) : missing;
      double result = modifier.apply(value * factor);
      if (!(result >= 0 && result < Double.POSITIVE_INFINITY)) {
        throw Failure.input(
            "boost: a match has %s for '%s', of which the modifier '%s' makes %s; a score cannot"
                    .formatted(value, key, modifier.name().toLowerCase(Locale.ROOT), result)
                + " be multiplied by that. Choose another modifier, or filter such documents out");
      }
      return result;
    }
  }

  enum Modifier {
    NONE,
    LOG,
    LOG1P,
    LOG2P,
    LN,
    LN1P,
    LN2P,
    SQUARE,
    SQRT,
    RECIPROCAL;

    double apply(double number) {
      return switch (this) {
        case NONE -> number;
        case LOG -> Math.log10(number);
        case LOG1P -> Math.log10(number + 1);
        case LOG2P -> Math.log10(number + 2);
        case LN -> Math.log(number);
        case LN1P -> Math.log1p(number);
        case LN2P -> Math.log1p(number + 1);
        case SQUARE -> Math.pow(number, 2);
        case SQRT -> Math.sqrt(number);
        case RECIPROCAL -> 1 / number;
      };
    }
  }

  /** The servers' gauss, exp and linear, by the value nearest to the origin; null is now. */
  record Decay(
      String key,
      ColumnSpec column,
      Shape shape,
      Double origin,
      double scale,
      double offset,
      double decay)
      implements ScoreFunction {
    public Decay {
      origin = origin == null ? System.currentTimeMillis() : origin;
    }

    @Override
    public double of(Column values, int document) {
      int count = values.count(document);
      double distance = count == 0 ? 0 : Double.POSITIVE_INFINITY;
      for (int n = 0; n < count; n++) {
        double away = Math.abs(values.number(values.ordinal(document, n)) - origin);
        distance = Math.min(distance, Math.max(0, away - offset));
      }
      if (distance == 0) {
        return 1;
      }
      return switch (shape) {
        case GAUSS ->
            Math.exp(0.5 * Math.pow(distance, 2) / (0.5 * Math.pow(scale, 2) / Math.log(decay)));
        case EXP -> Math.exp(Math.log(decay) / scale * distance);
        case LINEAR -> {
          double reach = scale / (1 - decay);
          yield Math.max(0, (reach - distance) / reach);
        }
      };
    }
  }

  enum Shape {
    GAUSS,
    EXP,
    LINEAR
  }
}
