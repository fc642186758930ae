package io.gyre.codec;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Filter;
import io.gyre.channel.StageContext;
import io.gyre.loop.EventLoop;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Filters that log a connection's life and all that passes, and change nothing. Bytes are shown as a hex dump and other
 * messages as escaped text, up to 4 KiB of each. They keep no state, so any thread may make one and connections may
 * share it. The logger is called on the channel's loop.
 */
public final class Logging {
    private Logging() {}

    /** {@return a filter for the byte stream} Before TLS it shows the records, and after TLS what they carry. */
    public static ByteFilter bytes(Logger logger, Level level) {
        return new OfBytes(logger, level);
    }

    /** {@return a filter for any place after a codec} */
    public static <I, O> Filter<I, O> messages(Logger logger, Level level) {
        return new Log<>(logger, level);
    }

    private static final class OfBytes extends Log<Buffer, Buffer> implements ByteFilter {
        OfBytes(Logger logger, Level level) {
            super(logger, level);
        }
    }

    private static class Log<I, O> implements Filter<I, O> {
        private final Logger logger;
        private final Level level;

        Log(Logger logger, Level level) {
            this.logger = requireNonNull(logger, "logger");
            this.level = requireNonNull(level, "level");
        }

        @Override
        public void onOpen(StageContext<I, O> context) {
            log(context, "open", null);
        }

        @Override
        public boolean canMove(StageContext<I, O> context) {
            return true;
        }

        @Override
        public void onMove(StageContext<I, O> context, EventLoop from) {
            log(context, "move from " + from, null);
        }

        @Override
        public void onMessage(StageContext<I, O> context, I message) {
            log(context, "read", message);
            context.deliver(message);
        }

        @Override
        public void onWrite(StageContext<I, O> context, O message) {
            log(context, "write", message);
            context.write(message);
        }

        @Override
        public void onEvent(StageContext<I, O> context, Object event) {
            log(context, "event", event);
            context.fire(event);
        }

        @Override
        public void onEndOfInput(StageContext<I, O> context) {
            log(context, "end of input", null);
            context.endInput();
        }

        @Override
        public void onShutdownOutput(StageContext<I, O> context) {
            log(context, "end of output", null);
            context.shutdownOutput();
        }

        @Override
        public void onClose(StageContext<I, O> context, @Nullable Throwable cause) {
            log(context, "closed", cause);
        }

        private void log(StageContext<I, O> context, String what, @Nullable Object detail) {
            if (logger.isLoggable(level)) {
                String line = Dump.escape(context.channel().toString()) + " " + what;
                logger.log(level, detail == null ? line : line + " " + Dump.of(detail));
            }
        }
    }
}
