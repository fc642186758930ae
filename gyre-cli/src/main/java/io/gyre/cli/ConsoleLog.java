package io.gyre.cli;

import io.gyre.buffer.MalformedTextException;
import java.io.IOException;
import java.lang.System.Logger;
import java.text.MessageFormat;
import java.util.ResourceBundle;
import org.jspecify.annotations.Nullable;

/** Sends the library's log to standard error. A peer's mistake takes one line; only a fault of ours has a stack. */
public final class ConsoleLog extends System.LoggerFinder {
    /** For the service loader. */
    public ConsoleLog() {}

    @Override
    public Logger getLogger(String name, Module module) {
        return new Printer(name);
    }

    private record Printer(String name) implements Logger {
        @Override
        public String getName() {
            return name;
        }

        @Override
        public boolean isLoggable(Level level) {
            return level.getSeverity() >= Level.INFO.getSeverity();
        }

        @Override
        public void log(Level level, @Nullable ResourceBundle bundle, String message, @Nullable Throwable cause) {
            if (!isLoggable(level)) {
                return;
            }
            boolean ordinary = cause instanceof IOException || cause instanceof MalformedTextException;
            Main.complain(cause != null && ordinary ? message + ": " + cause.getMessage() : message);
            if (cause != null && !ordinary) {
                cause.printStackTrace(System.err);
            }
        }

        @Override
        public void log(Level level, @Nullable ResourceBundle bundle, String format, Object @Nullable ... values) {
            if (isLoggable(level)) {
                Main.complain(values == null || values.length == 0 ? format : MessageFormat.format(format, values));
            }
        }
    }
}
