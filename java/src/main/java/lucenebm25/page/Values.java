package lucenebm25.page;

import java.util.List;
import lucenebm25.columns.Value;
import org.apache.lucene.util.BytesRef;

/** Values in the forms of values.py. */
final class Values {
  private Values() {}

  static Object toPython(Value value) {
    return switch (value) {
      case null -> null;
      case Value.Whole(long number) -> number;
      case Value.Real(double number) -> number;
      case Value.Date(long microseconds) -> List.of(microseconds);
      case Value.Text(BytesRef utf8) -> utf8;
      case Value.Digits(BytesRef utf8) -> List.of(utf8);
      case Value.Bool(boolean isTrue) -> isTrue;
    };
  }

  static Value fromPython(Object given) {
    return switch (given) {
      case null -> null;
      case Long number -> new Value.Whole(number);
      case Double number -> Value.of(number);
      case List<?> date -> new Value.Date((Long) date.getFirst());
      case Boolean isTrue -> new Value.Bool(isTrue);
      default -> new Value.Text((BytesRef) given);
    };
  }
}
