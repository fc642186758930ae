package io.gyre.examples.alarms;

import io.gyre.client.Client;
import io.gyre.client.PoolSettings;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.time.Duration;

/** Sets alarms on an {@link AlarmServer}, whose replies come in any order. Any thread may use it. */
final class AlarmClient implements AutoCloseable {
    private static final int MAX_ID = 999_999_999;
    private static final int RETRIES = 3;
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final Client<String, String> client;

    AlarmClient(EventLoopGroup group, String host, int port) {
        client = Client.builder(group, pipeline -> pipeline.add(Codecs.lines()))
                .matchById(MAX_ID, (request, id) -> id + " " + request, reply -> Long.parseLong(reply.split(" ", 2)[0]))
                .maxInFlight(AlarmServer.MAX_PENDING)
                // A close lets the session's calls finish, and meanwhile new calls need the second connection.
                .pushes(AlarmServer.GOING_AWAY::equals, (session, _) -> {
                    var _ = session.channel().close();
                })
                .pool(PoolSettings.of(2))
                .build(host, port);
    }

    /** Returns a future that succeeds when the alarm rings. An alarm is safe to set again if its connection is lost. */
    LoopFuture<?> set(Duration delay) {
        long millis = delay.toMillis();
        if (millis < 0 || millis > AlarmServer.MAX_MILLIS) {
            throw new IllegalArgumentException("an alarm takes 0 to " + AlarmServer.MAX_MILLIS + " ms, not " + millis);
        }
        return client.callWithRetries(Long.toString(millis), TIMEOUT, RETRIES);
    }

    @Override
    public void close() {
        client.close();
    }
}
