package lucenebm25;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/**
 * The bridge in a process of its own, for a Python that cannot hold a JVM. It listens to nobody:
 * each line on its standard input is a number and a socket of Python's. It connects, prints the
 * number and its own port (-1 for a failure), and then answers one request after another on that
 * socket. It ends when its input does.
 *
 * <p>A request is an engine's number, a length and that many bytes. An answer is a length and that
 * many bytes, or -1 if the heap is full.
 */
public final class Helper {
  private static final int TRANSFER = 256 << 10;

  private final SocketChannel socket;

  // Made in advance, so that a full heap can be reported.
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(TRANSFER).flip();

  private Helper(SocketChannel socket) {
    this.socket = socket;
  }

  public static void main(String[] arguments) throws IOException {
    var orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String order; (order = orders.readLine()) != null; ) {
      String[] numberAndAddress = order.split(" ");
      int port;
      try {
        port = connect(numberAndAddress[1]);
      } catch (IOException | OutOfMemoryError failure) {
        port = -1;
      }
      System.out.println(String.join(" ", numberAndAddress[0], String.valueOf(port)));
    }
    Runtime.getRuntime().halt(0);
  }

  /** Takes the URI of a socket file or a loopback port, and gives our own port, if any. */
  private static int connect(String address) throws IOException {
    SocketChannel socket =
        SocketChannel.open(
            address.startsWith("file:")
                ? UnixDomainSocketAddress.of(Path.of(URI.create(address)))
                : new InetSocketAddress(
                    InetAddress.getByName("127.0.0.1"), Integer.parseInt(address)));
    int port = 0;
    if (socket.getLocalAddress() instanceof InetSocketAddress local) {
      socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
      port = local.getPort();
    }
    Thread.ofPlatform().daemon().name("lucene-bm25-call").start(new Helper(socket)::serve);
    return port;
  }

  private void serve() {
    try (socket) {
      while (true) {
        fill(2 * Integer.BYTES);
        int engine = buffer.getInt();
        write(answer(engine, read(buffer.getInt())));
      }
    } catch (IOException closed) {
      // Python has no more use for this socket.
    }
  }

  private static byte[] answer(int engine, byte[] request) {
    try {
      return request == null ? null : Bridge.answer(engine, request);
    } catch (Throwable outOfMemory) {
      return null;
    }
  }

  /** Skips a request that the heap has no room for, and returns null. */
  private byte[] read(int length) throws IOException {
    byte[] request;
    try {
      request = new byte[length];
    } catch (OutOfMemoryError full) {
      request = null;
    }
    for (int done = 0; done < length; ) {
      fill(1);
      int size = Math.min(buffer.remaining(), length - done);
      if (request != null) {
        buffer.get(buffer.position(), request, done, size);
      }
      buffer.position(buffer.position() + size);
      done += size;
    }
    return request;
  }

  private void fill(int size) throws IOException {
    while (buffer.remaining() < size) {
      if (socket.read(buffer.compact()) < 0) {
        throw new EOFException();
      }
      buffer.flip();
    }
  }

  private void write(byte[] answer) throws IOException {
    buffer.clear().putInt(answer == null ? -1 : answer.length);
    int done = 0;
    do {
      if (answer != null) {
        int size = Math.min(buffer.remaining(), answer.length - done);
        buffer.put(answer, done, size);
        done += size;
      }
      for (buffer.flip(); buffer.hasRemaining(); ) {
        socket.write(buffer);
      }
      buffer.clear();
    } while (answer != null && done < answer.length);
    buffer.flip();
  }
}
