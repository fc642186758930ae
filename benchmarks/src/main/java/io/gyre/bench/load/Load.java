package io.gyre.bench.load;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Work for a server. */
@FunctionalInterface
public interface Load {
    /** Connects, works for about this long between one start and one stop of the meter, and disconnects. */
    void run(InetSocketAddress server, Duration length, Meter meter) throws IOException, InterruptedException;
}
