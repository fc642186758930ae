package io.gyre.channel;

import io.gyre.connection.ConnectionState;
import io.gyre.driver.ConnectionResetException;
import io.gyre.loop.CloseCause;
import io.gyre.loop.internal.LoopCore;
import java.net.SocketTimeoutException;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** What connections tell the statistics and Flight Recorder. The event classes load only once there is a recorder. */
@SuppressWarnings("UnusedVariable") // The recorder reads the events' fields.
final class ChannelEvents {
    private static final AttributeKey<Long> OPENED = new AttributeKey<>("opened");

    private ChannelEvents() {}

    static CloseCause classify(ConnectionState state, boolean atShutdown) {
        return switch (state.cause()) {
            case null -> atShutdown ? CloseCause.SHUTDOWN : CloseCause.NORMAL;
            case LimitExceededException _ -> CloseCause.LIMIT;
            case SocketTimeoutException _ -> CloseCause.TIMEOUT;
            case Channel.Aborted _ -> CloseCause.ABORTED;
            case ConnectionResetException _ when state.hasSocketFailed() -> CloseCause.RESET;
            case Throwable _ when state.hasSocketFailed() -> CloseCause.IO_ERROR;
            case Throwable _ -> atShutdown ? CloseCause.SHUTDOWN : CloseCause.ERROR;
        };
    }

    static void opened(PipelineRunner runner) {
        if (FlightRecorder.isInitialized()) {
            runner.setAttribute(OPENED, runner.connection().nanoTime());
        }
    }

    static void closed(PipelineRunner runner, boolean atShutdown) {
        LoopCore.of(runner.loop()).counters().channelClosed(classify(runner.state(), atShutdown));
        if (FlightRecorder.isInitialized()) {
            // The least long is the recorder's "not available".
            long lifeNanos = runner.attribute(OPENED) instanceof Long opened
                    ? runner.connection().nanoTime() - opened
                    : Long.MIN_VALUE;
            Throwable cause = runner.state().cause();
            Life.record(runner, lifeNanos, cause);
            if (cause instanceof LimitExceededException exceeded) {
                LimitReached.record(runner, exceeded.limit(), String.valueOf(exceeded.getMessage()));
            }
        }
    }

    static void limitReached(Object where, String limit, String detail) {
        if (FlightRecorder.isInitialized()) {
            LimitReached.record(where, limit, detail);
        }
    }

    @Name("io.gyre.LimitReached")
    @Label("Limit reached")
    @Category("Gyre")
    @StackTrace(false)
    static final class LimitReached extends Event {
        @Label("Channel or server")
        private String source = "";

        @Label("Limit")
        private String limit = "";

        @Label("Detail")
        private String detail = "";

        static void record(Object source, String limit, String detail) {
            LimitReached event = new LimitReached();
            if (event.isEnabled()) {
                event.source = source.toString();
                event.limit = limit;
                event.detail = detail;
                event.commit();
            }
        }
    }

    @Name("io.gyre.Connection")
    @Label("Connection closed")
    @Category("Gyre")
    @StackTrace(false)
    static final class Life extends Event {
        @Label("Channel")
        private String channel = "";

        @Label("Open for")
        @Timespan
        private long lifetime;

        @Label("Cause")
        private @Nullable String cause;

        static void record(Object connection, long lifeNanos, @Nullable Throwable cause) {
            Life event = new Life();
            if (event.isEnabled()) {
                event.channel = connection.toString();
                event.lifetime = lifeNanos;
                event.cause = cause == null ? null : cause.toString();
                event.commit();
            }
        }
    }
}
