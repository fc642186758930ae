package io.gyre.connection;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** Tells Flight Recorder that a send queue has crossed a water mark. Use it only once there is a recorder. */
@Name("io.gyre.BackPressure")
@Label("Back-pressure")
@Category("Gyre")
@StackTrace(false)
@SuppressWarnings("UnusedVariable") // The recorder reads the fields.
final class BackPressureEvent extends Event {
    @Label("Channel")
    private String channel = "";

    @Label("Over the high water mark")
    private boolean congested;

    @Label("Queued")
    @DataAmount
    private long queuedBytes;

    static void record(Object connection, boolean congested, long queuedBytes) {
        BackPressureEvent event = new BackPressureEvent();
        if (event.isEnabled()) {
            event.channel = connection.toString();
            event.congested = congested;
            event.queuedBytes = queuedBytes;
            event.commit();
        }
    }
}
