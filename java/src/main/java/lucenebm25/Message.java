package lucenebm25;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.lucene.util.BytesRef;

/** A map from Python. Its values are null, Boolean, Long, Double, BytesRef, List or Message. */
record Message(Map<String, Object> values) {
  Object get(String key) {
    return values.get(key);
  }

  boolean has(String key) {
    return get(key) != null;
  }

  boolean flag(String key) {
    return Boolean.TRUE.equals(get(key));
  }

  Number number(String key) {
    return (Number) get(key);
  }

  int integer(String key) {
    return number(key).intValue();
  }

  BytesRef bytes(String key) {
    return (BytesRef) get(key);
  }

  String string(String key) {
    return bytes(key).utf8ToString();
  }

  Path path(String key) {
    return Path.of(string(key));
  }

  Message message(String key) {
    return (Message) get(key);
  }

  List<?> list(String key) {
    return (List<?>) get(key);
  }

  @SuppressWarnings("unchecked")
  List<Message> messages(String key) {
    return (List<Message>) get(key);
  }

  List<String> strings(String key) {
    List<String> strings = new ArrayList<>();
    for (Object item : list(key)) {
      strings.add(((BytesRef) item).utf8ToString());
    }
    return strings;
  }

  <T> T handle(String key, Class<T> type) {
    return type.cast(Handles.get(integer(key)));
  }
}
