package io.gyre.loop.internal;

import java.util.StringJoiner;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** The watchdog's report, for Flight Recorder. Nothing loads this class, or the recorder's, before the first one. */
@Name("io.gyre.BlockedLoop")
@Label("Blocked Loop")
@Category("Gyre")
@Description("A callback has held an event loop past the watchdog's threshold")
@StackTrace(false) // It would be the watchdog's.
final class BlockedLoopEvent extends Event {
    @Label("Loop")
    @Nullable
    String loop;

    @Label("Working On")
    @Nullable
    String subject;

    @Label("Blocked For")
    @Timespan
    long blockedFor;

    @Label("Loop's Stack")
    @Nullable
    String stack;

    static void emit(String loop, String subject, long nanos, StackTraceElement[] frames) {
        BlockedLoopEvent event = new BlockedLoopEvent();
        if (event.isEnabled()) {
            StringJoiner stack = new StringJoiner("\n");
            for (StackTraceElement frame : frames) {
                stack.add(frame.toString());
            }
            event.loop = loop;
            event.subject = subject;
            event.blockedFor = nanos;
            event.stack = stack.toString();
            event.commit();
        }
    }
}
