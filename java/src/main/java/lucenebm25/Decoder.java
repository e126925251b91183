package lucenebm25;

import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import lucenebm25.analysis.Text;
import lucenebm25.dsl.Node;
import lucenebm25.dsl.Nodes;
import lucenebm25.query.Filter;
import lucenebm25.query.Options;
import lucenebm25.query.UserQuery;
import lucenebm25.util.Handles;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;

/**
 * Makes typed values of a request's maps and lists, by the declared types of a record's components.
 *
 * <p>A key that no component has is an error, and so is a missing number. Any other missing key is
 * null or false. A number stands for an open object, such as a commit. A sealed interface becomes
 * its first record that has all the map's keys, or else the one whose only component takes the
 * value.
 */
final class Decoder {
  private record Shape(Constructor<?> constructor, Map<String, Integer> places, Type[] types) {}

  private static final Map<Class<?>, Shape> SHAPES = new ConcurrentHashMap<>();
  private static final Map<Class<?>, Class<?>[]> FORMS = new ConcurrentHashMap<>();

  private record DecodedOptions(BytesRef packed, Options options) {}

  // Weak, so that it keeps no closed analyzer or large filter alive.
  private static volatile WeakReference<DecodedOptions> latestOptions = new WeakReference<>(null);

  private Decoder() {}

  static <T> T decode(Message message, Class<T> type) {
    return type.cast(record(message, type));
  }

  private static Object value(Object value, Type type) {
    if (type instanceof ParameterizedType generic) {
      return value == null ? null : container(value, generic.getActualTypeArguments());
    }
    return value(value, (Class<?>) type);
  }

  private static Object container(Object value, Type[] arguments) {
    if (value instanceof Message map) {
      Map<String, Object> decoded = new LinkedHashMap<>();
      for (Map.Entry<String, Object> entry : map.values().entrySet()) {
        decoded.put(entry.getKey(), value(entry.getValue(), arguments[1]));
      }
      return decoded;
    } else if (arguments[0] == BytesRef.class || arguments[0] == Object.class) {
      return value;
    }
    Object[] items = ((List<?>) value).toArray();
    for (int i = 0; i < items.length; i++) {
      items[i] = value(items[i], arguments[0]);
    }
    return Arrays.asList(items);
  }

  private static Object value(Object value, Class<?> type) {
    if (value == null) {
      return type == boolean.class ? Boolean.FALSE : null;
    } else if (type == Object.class) {
      return plain(value);
    } else if (type.isInstance(value) || value instanceof Boolean) {
      return value;
    } else if (type == UserQuery.class && value instanceof BytesRef text) {
      return new UserQuery.Words(new Text.Plain(text)); // the commonest forms skip the reflection
    } else if (type == Options.class && value instanceof BytesRef packed) {
      return options(packed);
    } else if (type == Text.class && value instanceof BytesRef text) {
      return new Text.Plain(text);
    } else if (type == Query.class) {
      return Nodes.query(node((List<?>) value));
    } else if (type == Node.class) {
      return node((List<?>) value);
    } else if (type.isSealed() && type.isInterface()) {
      return form(value, type);
    } else if (value instanceof Number number) {
      return number(number, type);
    } else if (value instanceof BytesRef bytes) {
      return text(bytes, type);
    }
    return value instanceof List<?> items
        ? create(shape(type), inOrder(items, shape(type).types()))
        : record((Message) value, type);
  }

  /** A node of a query tree is the name of its record, and then the components. */
  private static Node node(List<?> items) {
    String name = ((BytesRef) items.getFirst()).utf8ToString();
    for (Class<?> form : Node.class.getPermittedSubclasses()) {
      if (form.getSimpleName().equalsIgnoreCase(name)) {
        return (Node) value(items.subList(1, items.size()), form);
      }
    }
    throw new IllegalArgumentException("no node is named " + name);
  }

  /** A tuple from Python gives a record's components in order. */
  private static Object[] inOrder(List<?> items, Type[] types) {
    Object[] values = items.toArray();
    for (int i = 0; i < values.length; i++) {
      values[i] = value(values[i], types[i]);
    }
    return values;
  }

  /** For an Object, or the values of a map of them: JSON. A list of them stays as it was read. */
  private static Object plain(Object value) {
    if (value instanceof BytesRef text) {
      return text.utf8ToString();
    } else if (value instanceof List<?> items) {
      List<Object> plain = new ArrayList<>();
      for (Object item : items) {
        plain.add(plain(item));
      }
      return plain;
    }
    return value instanceof Message
        ? container(value, new Type[] {String.class, Object.class})
        : value;
  }

  /** Options arrive packed apart, as one search after another tends to have the same. */
  private static Options options(BytesRef packed) {
    DecodedOptions latest = latestOptions.get();
    if (latest == null || !latest.packed().bytesEquals(packed)) {
      latest = new DecodedOptions(packed, decode((Message) Unpacker.unpack(packed), Options.class));
      latestOptions = new WeakReference<>(latest);
    }
    return latest.options();
  }

  private static Object number(Number number, Class<?> type) {
    if (type == int.class || type == Integer.class) {
      return Math.toIntExact(number.longValue());
    } else if (type == float.class || type == Float.class) {
      return number.floatValue();
    } else if (type == double.class || type == Double.class) {
      return number.doubleValue();
    }
    return type == long.class ? number : type.cast(Handles.get(number.intValue()));
  }

  private static Object text(BytesRef bytes, Class<?> type) {
    if (type == Filter.class) {
      return new Filter(bytes, () -> (List<?>) Unpacker.unpack(bytes));
    }
    String text = new String(bytes.bytes, bytes.offset, bytes.length, StandardCharsets.UTF_8);
    if (type.isEnum()) {
      for (Object constant : type.getEnumConstants()) {
        if (((Enum<?>) constant).name().equalsIgnoreCase(text)) {
          return constant;
        }
      }
    }
    return type == Path.class ? Path.of(URI.create(text)) : type.cast(text);
  }

  private static Object form(Object value, Class<?> sealed) {
    Class<?> form = formOf(value, sealed);
    if (form == null) {
      throw new IllegalArgumentException("no " + sealed.getSimpleName() + " looks like " + value);
    }
    Shape shape = shape(form);
    return hasKeys(shape, value)
        ? record((Message) value, form)
        : create(shape, value(value, shape.types()[0]));
  }

  private static Class<?> formOf(Object value, Class<?> sealed) {
    Class<?>[] forms = FORMS.get(sealed);
    if (forms == null) {
      FORMS.put(sealed, forms = sealed.getPermittedSubclasses());
    }
    for (int i = 0; value instanceof Message && i < forms.length; i++) {
      if (hasKeys(shape(forms[i]), value)) {
        return forms[i];
      }
    }
    Class<?> wrapper = null;
    for (Class<?> form : forms) {
      Type[] types = shape(form).types();
      if (types.length != 1) {
        continue;
      } else if (types[0] instanceof Class<?> only
          && only.isSealed()
          && formOf(value, only) != null) {
        return form;
      } else if (wrapper == null
          && (types[0] instanceof Class<?> only ? only.isInstance(value) : value instanceof List)) {
        wrapper = form;
      }
    }
    return wrapper;
  }

  private static boolean hasKeys(Shape shape, Object value) {
    return value instanceof Message map
        && shape.places().keySet().containsAll(map.values().keySet());
  }

  private static Object record(Message message, Class<?> type) {
    Shape shape = shape(type);
    Object[] values = new Object[shape.types().length];
    for (Map.Entry<String, Object> entry : message.values().entrySet()) {
      Integer place = shape.places().get(entry.getKey());
      if (place == null) {
        throw new IllegalArgumentException(type.getName() + " has no key " + entry.getKey());
      }
      values[place] = entry.getValue();
    }
    for (int i = 0; i < values.length; i++) {
      values[i] = value(values[i], shape.types()[i]);
      if (values[i] == null && shape.types()[i] instanceof Class<?> own && own.isPrimitive()) {
        throw new IllegalArgumentException(
            type.getName() + " needs " + type.getRecordComponents()[i].getName());
      }
    }
    return create(shape, values);
  }

  private static Object create(Shape shape, Object... values) {
    try {
      return shape.constructor().newInstance(values);
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException(error);
    }
  }

  private static Shape shape(Class<?> type) {
    Shape shape = SHAPES.get(type);
    if (shape == null) {
      RecordComponent[] components = type.getRecordComponents();
      Map<String, Integer> places = new HashMap<>();
      Type[] types = new Type[components.length];
      Class<?>[] classes = new Class<?>[components.length];
      for (int i = 0; i < components.length; i++) {
        places.put(snakeCase(components[i].getName()), i);
        types[i] = components[i].getGenericType();
        classes[i] = components[i].getType();
      }
      try {
        shape = new Shape(type.getDeclaredConstructor(classes), places, types);
      } catch (NoSuchMethodException everyRecordHasIt) {
        throw new IllegalStateException(everyRecordHasIt);
      }
      shape.constructor().setAccessible(true);
      SHAPES.put(type, shape);
    }
    return shape;
  }

  private static String snakeCase(String name) {
    StringBuilder key = new StringBuilder();
    for (char letter : name.toCharArray()) {
      key.append(Character.isUpperCase(letter) ? "_" : "").append(Character.toLowerCase(letter));
    }
    return key.toString();
  }
}
