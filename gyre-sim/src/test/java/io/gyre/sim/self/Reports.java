package io.gyre.sim.self;

import io.gyre.channel.LimitExceededException;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Takes over Gyre's log, since an error that a loop survives would otherwise pass unseen. */
final class Reports extends Handler implements AutoCloseable {
    private final Logger logger = Logger.getLogger("io.gyre");
    private final Script script;

    Reports(Script script) {
        this.script = script;
        logger.setUseParentHandlers(false);
        logger.addHandler(this);
    }

    @Override
    public void publish(LogRecord report) {
        Throwable cause = report.getThrown();
        if (cause != null && !(cause instanceof Party.Poison || cause instanceof LimitExceededException)) {
            script.fail(new AssertionError(report.getMessage(), cause));
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
        logger.setUseParentHandlers(true);
    }
}
