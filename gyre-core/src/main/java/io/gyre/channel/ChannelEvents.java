package io.gyre.channel;

import io.gyre.loop.CloseCause;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.OptionalLong;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** What connections tell the statistics and Flight Recorder. The event classes load only once there is a recorder. */
final class ChannelEvents {
    private ChannelEvents() {}

    static CloseCause classify(@Nullable Throwable cause, boolean fromSocket, boolean atShutdown) {
        return switch (cause) {
            case null -> atShutdown ? CloseCause.SHUTDOWN : CloseCause.NORMAL;
            case LimitExceededException _ -> CloseCause.LIMIT;
            case SocketTimeoutException _ -> CloseCause.TIMEOUT;
            case Channel.Aborted _ -> CloseCause.ABORTED;
            default -> {
                if (!fromSocket) {
                    yield atShutdown ? CloseCause.SHUTDOWN : CloseCause.ERROR;
                }
                yield isReset(cause) ? CloseCause.RESET : CloseCause.IO_ERROR;
            }
        };
    }

    /** The JDK has no type for a reset, and NIO gives no error number. */
    static boolean isReset(Throwable cause) {
        String message = String.valueOf(cause.getMessage());
        return cause instanceof SocketException && (message.contains("reset") || message.contains("roken pipe"));
    }

    static void backPressure(Connection connection, boolean congested, long queuedBytes) {
        if (FlightRecorder.isInitialized()) {
            BackPressure.record(connection, congested, queuedBytes);
        }
    }

    static void opened(Connection connection) {
        if (FlightRecorder.isInitialized()) {
            connection.ownExtras().opened = OptionalLong.of(connection.core.turnNanos());
        }
    }

    static void closed(Connection connection, @Nullable Throwable cause) {
        if (FlightRecorder.isInitialized()) {
            OptionalLong opened = connection.extras.opened;
            // The least long is the recorder's "not available".
            long lifeNanos = opened.isPresent() ? connection.core.turnNanos() - opened.getAsLong() : Long.MIN_VALUE;
            Life.record(connection, lifeNanos, cause);
            if (cause instanceof LimitExceededException exceeded) {
                LimitReached.record(connection, exceeded.limit(), String.valueOf(exceeded.getMessage()));
            }
        }
    }

    static void limitReached(Object where, String limit, String detail) {
        if (FlightRecorder.isInitialized()) {
            LimitReached.record(where, limit, detail);
        }
    }

    @Name("io.gyre.BackPressure")
    @Label("Back-pressure")
    @Category("Gyre")
    @StackTrace(false)
    static final class BackPressure extends Event {
        @Label("Channel")
        String channel = "";

        @Label("Over the high water mark")
        boolean congested;

        @Label("Queued")
        @DataAmount
        long queuedBytes;

        static void record(Connection connection, boolean congested, long queuedBytes) {
            BackPressure event = new BackPressure();
            if (event.isEnabled()) {
                event.channel = connection.toString();
                event.congested = congested;
                event.queuedBytes = queuedBytes;
                event.commit();
            }
        }
    }

    @Name("io.gyre.LimitReached")
    @Label("Limit reached")
    @Category("Gyre")
    @StackTrace(false)
    static final class LimitReached extends Event {
        @Label("Channel or server")
        String source = "";

        @Label("Limit")
        String limit = "";

        @Label("Detail")
        String detail = "";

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
        String channel = "";

        @Label("Open for")
        @Timespan
        long lifetime;

        @Label("Cause")
        @Nullable
        String cause;

        static void record(Connection connection, long lifeNanos, @Nullable Throwable cause) {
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
