package io.gyre.bench.load;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Work for a server. */
@FunctionalInterface
public interface Load {
    /** A load on one server, which is run a slice at a time. */
    @FunctionalInterface
    interface Session extends Closeable {
        /** Works for about this long between one start and one stop of the meter. */
        void run(Duration length, Meter meter) throws IOException, InterruptedException;

        @Override
        default void close() throws IOException {}
    }

    /** Connects, works for about this long between one start and one stop of the meter, and disconnects. */
    void run(InetSocketAddress server, Duration length, Meter meter) throws IOException, InterruptedException;

    /** By default, each slice connects anew. */
    default Session open(InetSocketAddress server) throws IOException {
        return (length, meter) -> run(server, length, meter);
    }
}
