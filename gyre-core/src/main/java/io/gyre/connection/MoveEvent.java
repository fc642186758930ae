package io.gyre.connection;

import java.util.Locale;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** Tells Flight Recorder that a channel has moved, or why it did not. Use it only once there is a recorder. */
@Name("io.gyre.Move")
@Label("Channel moved")
@Category("Gyre")
@StackTrace(false)
@SuppressWarnings("UnusedVariable") // The recorder reads the fields.
final class MoveEvent extends Event {
    @Label("Channel")
    private String channel = "";

    @Label("From")
    private String from = "";

    @Label("To")
    private String to = "";

    @Label("Reason")
    private String reason = "";

    @Label("Took")
    @Timespan
    private long took;

    @Label("Refused because")
    private @Nullable String refusal;

    static void record(Connection connection, String from, Move move, long nanos, @Nullable String refusal) {
        MoveEvent event = new MoveEvent();
        if (event.isEnabled()) {
            event.channel = connection.toString();
            event.from = from;
            event.to = move.destination().name();
            event.reason = move.reason().name().toLowerCase(Locale.ROOT);
            event.took = nanos;
            event.refusal = refusal;
            event.commit();
        }
    }
}
