package lucenebm25;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import lucenebm25.util.TextStream;
import org.apache.lucene.util.BytesRef;

/** Writes MessagePack. A BytesRef is text; int[] and float[] are binary, in native byte order. */
final class Packer {
  private ByteBuffer out = ByteBuffer.allocate(512);

  private Packer() {}

  static byte[] pack(Object value) {
    Packer packer = new Packer();
    packer.write(value);
    return Arrays.copyOf(packer.out.array(), packer.out.position());
  }

  private void write(Object value) {
    reserve(9);
    if (value instanceof BytesRef text) {
      header(0xdb, text.length, text.length).put(text.bytes, text.offset, text.length);
    } else if (value instanceof Float || value instanceof Double) {
      out.put((byte) 0xcb).putDouble(((Number) value).doubleValue());
    } else if (value instanceof Number number) {
      out.put((byte) 0xd3).putLong(number.longValue());
    } else if (value instanceof String text) {
      write(new BytesRef(text));
    } else if (value instanceof Boolean flag) {
      out.put((byte) (flag ? 0xc3 : 0xc2));
    } else if (value instanceof int[] numbers) {
      binary(4 * numbers.length).asIntBuffer().put(numbers);
    } else if (value instanceof float[] numbers) {
      binary(4 * numbers.length).asFloatBuffer().put(numbers);
    } else if (value instanceof TextStream stream) {
      header(0xdd, stream.size(), 24 * stream.size());
      for (int i = 0; i < stream.size(); i++) {
        BytesRef text = next(stream);
        header(0xdb, text.length, text.length).put(text.bytes, text.offset, text.length);
      }
    } else if (value instanceof List<?> items) {
      header(0xdd, items.size(), 0);
      for (Object item : items) {
        write(item);
      }
    } else if (value instanceof Map<?, ?> map) {
      header(0xdf, map.size(), 0);
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        write(entry.getKey());
        write(entry.getValue());
      }
    } else if (value == null) {
      out.put((byte) 0xc0);
    } else {
      throw new IllegalArgumentException("cannot pack " + value.getClass());
    }
  }

  private static BytesRef next(TextStream stream) {
    try {
      return stream.next();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private ByteBuffer header(int tag, int size, int following) {
    reserve(5 + following);
    return out.put((byte) tag).putInt(size);
  }

  private ByteBuffer binary(int size) {
    ByteBuffer body = header(0xc6, size, size).slice().order(ByteOrder.nativeOrder());
    out.position(out.position() + size);
    return body;
  }

  private void reserve(int size) {
    if (out.remaining() < size) {
      out = ByteBuffer.allocate(out.capacity() * 3 / 2 + size).put(out.flip());
    }
  }
}
