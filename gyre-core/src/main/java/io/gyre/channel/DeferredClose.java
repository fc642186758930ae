package io.gyre.channel;

import io.gyre.connection.ConnectionState.Pauser;
import io.gyre.loop.LoopFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes the closes that Gyre begins by itself wait for work that the pipeline has yet to finish. For the loop. */
final class DeferredClose {
    /** How a blocking call bears on a graceful shutdown. */
    private enum Call {
        NONE,

        /** A callback has started one, and the handler may have paused until it has the answer. */
        STARTED,

        /** The shutdown waits for the handler to resume. */
        AWAITED
    }

    private final PipelineRunner runner;

    /** Any thread adds to it at once, so that a resume which follows on that thread cannot get there first. */
    private final AtomicInteger unfinished = new AtomicInteger();

    private boolean shuttingDown;
    private boolean wanted;
    private Call call = Call.NONE;

    DeferredClose(PipelineRunner runner) {
        this.runner = runner;
    }

    /** Any thread. */
    void keepOpenUntil(LoopFuture<?> done) {
        unfinished.incrementAndGet();
        done.addListener(_ -> runner.onLoop(unfinished::decrementAndGet));
    }

    void blockingCallStarted() {
        if (call == Call.NONE) {
            call = Call.STARTED;
        }
    }

    void shuttingDown() {
        shuttingDown = true;
        awaitBlockingCall();
    }

    /** A handler that paused for a blocking call is owed the chance to reply, but gets no further message. */
    private void awaitBlockingCall() {
        if (shuttingDown && call == Call.STARTED && runner.state().isPausedByHandler()) {
            call = Call.AWAITED;
            unfinished.incrementAndGet();
            runner.connection().setPaused(Pauser.OTHER, true);
        }
    }

    void request() {
        wanted = true;
        if (unfinished.get() == 0) {
            runner.close(null);
        }
    }

    /** Looks at the state again, between callbacks. */
    void update() {
        awaitBlockingCall();
        if (call != Call.NONE && !runner.state().isPausedByHandler()) {
            if (call == Call.AWAITED) {
                unfinished.decrementAndGet();
                runner.connection().setPaused(Pauser.OTHER, false);
            }
            call = Call.NONE;
        }
        if (wanted && unfinished.get() == 0 && !runner.state().isClosing()) {
            runner.close(null);
        }
    }
}
