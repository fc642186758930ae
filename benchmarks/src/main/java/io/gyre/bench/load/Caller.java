package io.gyre.bench.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;

/** A client that gives the server orders, one line each, and sleeps until they come back. */
public final class Caller implements Closeable {
    private final Socket socket;
    private final InputStream in;

    Caller(InetSocketAddress server) throws IOException {
        socket = new Socket(server.getAddress(), server.getPort());
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) Patience.LIMIT.toMillis());
        in = new BufferedInputStream(socket.getInputStream(), 64 * 1024);
    }

    /** The load that has the server arm this many timers at once, and let them fire. It counts timers. */
    public static Load timers(int count) {
        return repeating("timers " + count, 1, count);
    }

    /** The load that has the server queue this many writes in one callback. It counts writes. */
    public static Load writes(int count) {
        return repeating("writes %056d".formatted(count), count, count);
    }

    private static Load repeating(String order, int replies, int units) {
        return (InetSocketAddress server, Duration length, Meter meter) -> {
            try (var caller = new Caller(server)) {
                meter.start();
                long end = System.nanoTime() + length.toNanos();
                long done = 0;
                do {
                    caller.call(order, replies);
                    done += units;
                } while (System.nanoTime() - end < 0);
                meter.stop(done);
            }
        };
    }

    void call(String order, int replies) throws IOException {
        byte[] line = (order + "\n").getBytes(US_ASCII);
        byte[] reply = new byte[line.length];
        socket.getOutputStream().write(line);
        for (int i = 0; i < replies; i++) {
            int count = in.readNBytes(reply, 0, reply.length);
            if (count < line.length || !Arrays.equals(line, reply)) {
                throw new IOException("wrong reply to '" + order + "': " + new String(reply, 0, count, US_ASCII));
            }
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
