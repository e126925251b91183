package lucenebm25;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.lucene.util.BytesRef;

/**
 * Reads MessagePack. Strings stay slices of the request, which is what Lucene wants; msgpack-java
 * would copy them, and its use of Unsafe makes the JVM print a warning.
 */
final class Unpacker {
  private final byte[] bytes;
  private int at;

  private Unpacker(byte[] bytes, int at) {
    this.bytes = bytes;
    this.at = at;
  }

  static Object unpack(byte[] bytes) {
    return new Unpacker(bytes, 0).value();
  }

  static Object unpack(BytesRef nested) {
    return new Unpacker(nested.bytes, nested.offset).value();
  }

  private Object value() {
    int tag = bytes[at++] & 0xff;
    if (tag < 0x80 || tag >= 0xe0) {
      return Long.valueOf((byte) tag);
    } else if (tag < 0x90) {
      return map(tag & 0x0f);
    } else if (tag < 0xa0) {
      return list(tag & 0x0f);
    } else if (tag < 0xc0) {
      return slice(tag & 0x1f);
    }
    return switch (tag) {
      case 0xc0 -> null;
      case 0xc2, 0xc3 -> Boolean.valueOf(tag == 0xc3);
      case 0xc4, 0xc5, 0xc6 -> slice((int) unsigned(1 << (tag - 0xc4)));
      case 0xcb -> Double.valueOf(Double.longBitsToDouble(unsigned(8)));
      case 0xcc, 0xcd, 0xce, 0xcf -> Long.valueOf(unsigned(1 << (tag - 0xcc)));
      case 0xd0, 0xd1, 0xd2, 0xd3 -> Long.valueOf(signed(1 << (tag - 0xd0)));
      case 0xd9, 0xda, 0xdb -> slice((int) unsigned(1 << (tag - 0xd9)));
      case 0xdc, 0xdd -> list((int) unsigned(2 << (tag - 0xdc)));
      case 0xde, 0xdf -> map((int) unsigned(2 << (tag - 0xde)));
      default -> throw new IllegalArgumentException("MessagePack type " + tag);
    };
  }

  private long unsigned(int size) {
    long value = 0;
    for (int i = 0; i < size; i++) {
      value = value << 8 | bytes[at++] & 0xff;
    }
    return value;
  }

  private long signed(int size) {
    int unused = 64 - 8 * size;
    return unsigned(size) << unused >> unused;
  }

  private BytesRef slice(int length) {
    at += length;
    return new BytesRef(bytes, at - length, length);
  }

  private Object list(int size) {
    Object[] items = new Object[size];
    for (int i = 0; i < size; i++) {
      items[i] = value();
    }
    return Arrays.asList(items);
  }

  private Message map(int size) {
    Map<String, Object> values = HashMap.newHashMap(size);
    for (int i = 0; i < size; i++) {
      BytesRef key = (BytesRef) value();
      values.put(new String(bytes, key.offset, key.length, StandardCharsets.UTF_8), value());
    }
    return new Message(values);
  }
}
