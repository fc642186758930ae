package io.gyre.bench.load;

import java.io.IOException;

/** Measures a server. No request is in flight at the start or the stop, so the work between them is counted exactly. */
public interface Meter {
    void start() throws IOException, InterruptedException;

    void stop(long units) throws IOException, InterruptedException;

    void latency(long nanos);
}
