package lucenebm25.columns;

import java.math.BigDecimal;
import org.apache.lucene.util.BytesRef;

/** One value of a key. Values are ordered by their kind first, and are equal across segments. */
public sealed interface Value extends Comparable<Value> {
  /** In the order of sorting, which is the same in both directions. */
  enum Kind {
    NUMBER,
    DATE,
    TEXT,
    DIGITS,
    BOOLEAN
  }

  record Whole(long number) implements Value {}

  /** Made by {@link #of}, so that no Whole equals it. */
  record Real(double number) implements Value {}

  record Date(long microseconds) implements Value {}

  record Text(BytesRef utf8) implements Value {}

  /** An integer beyond 64 bits. */
  record Digits(BytesRef utf8) implements Value {}

  record Bool(boolean isTrue) implements Value {}

  static Value of(double number) {
    return number == Math.rint(number) && number >= -0x1p63 && number < 0x1p63
        ? new Whole((long) number)
        : new Real(number);
  }

  default Kind kind() {
    return switch (this) {
      case Whole whole -> Kind.NUMBER;
      case Real real -> Kind.NUMBER;
      case Date date -> Kind.DATE;
      case Text text -> Kind.TEXT;
      case Digits digits -> Kind.DIGITS;
      case Bool bool -> Kind.BOOLEAN;
    };
  }

  @Override
  default int compareTo(Value other) {
    if (kind() != other.kind()) {
      return kind().compareTo(other.kind());
    }
    return switch (this) {
      case Whole(long number) ->
          other instanceof Whole(long that)
              ? Long.compare(number, that)
              : compare(number, ((Real) other).number());
      case Real(double number) ->
          other instanceof Whole(long that)
              ? -compare(that, number)
              : Double.compare(number, ((Real) other).number());
      case Date(long microseconds) -> Long.compare(microseconds, ((Date) other).microseconds());
      case Text(BytesRef utf8) -> utf8.compareTo(((Text) other).utf8());
      case Digits(BytesRef utf8) -> utf8.compareTo(((Digits) other).utf8());
      case Bool(boolean isTrue) -> Boolean.compare(isTrue, ((Bool) other).isTrue());
    };
  }

  private static int compare(long whole, double real) {
    int rounded = Double.compare(whole, real);
    return rounded != 0 ? rounded : new BigDecimal(whole).compareTo(new BigDecimal(real));
  }
}
