package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.connection.Mover;
import io.gyre.driver.SpliceTarget;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Two channels joined back to back, perhaps on different loops. */
final class Pipe {
    private static final int LOOKS_IN_A_CLOSE_TIMEOUT = 8;

    private final End a;
    private final End b;
    private final Promise<@Nullable Void> done;
    private final AtomicInteger toJoin = new AtomicInteger(2);
    private final AtomicInteger toClose = new AtomicInteger(2);
    private final AtomicReference<@Nullable Throwable> firstCause = new AtomicReference<>();

    Pipe(Channel<?> first, Channel<?> second) {
        a = new End(first, second);
        b = new End(second, first);
        done = first.<@Nullable Void>newPromise().uncancellable();
    }

    LoopFuture<@Nullable Void> start() {
        // Neither may deliver anything until both have their new handlers.
        a.pause.pause();
        b.pause.pause();
        Mover first = a.original.support().mover();
        Mover second = b.original.support().mover();
        if (first != null && second != null) {
            first.pairWith(second);
        }
        a.start();
        b.start();
        return done;
    }

    private final class End implements Handler<Buffer, Buffer>, Bypass.Forwarder {
        private final Channel<?> original;
        private final Pause pause;
        private final @Nullable Bypass bypass;
        private volatile @Nullable Channel<Buffer> channel;
        private volatile boolean inputEnded;

        /** Whether a look at the socket is scheduled. For its loop. */
        private boolean watching;

        End(Channel<?> original, Channel<?> target) {
            this.original = original;
            pause = original.newPause();
            bypass = original.support().bypassTo(target);
        }

        private End other() {
            return this == a ? b : a;
        }

        void start() {
            original.closeFuture().addListener(closed -> closed(closed.cause()));
            original.support().onLoop(this::join);
        }

        private void join() {
            if (!original.isOpen()) {
                return;
            }
            try {
                channel = original.upgrade(pipeline -> pipeline.handle(this));
            } catch (IllegalStateException e) {
                original.support().closeAndReport(e);
                return;
            }
            // What this side may read depends on the other's queue, not its own.
            original.setBackPressure(false);
            original.resume();
            if (toJoin.decrementAndGet() == 0) {
                a.pause.resume();
                b.pause.resume();
            }
        }

        @Override
        public void onMessage(Channel<Buffer> from, Buffer bytes) {
            Channel<Buffer> to = requireNonNull(other().channel);
            int length = bytes.size();
            if (!to.write(bytes)) {
                // Reading goes on, or a peer that writes before it reads would never take what is left for it.
                bytes.clear();
            } else if (!to.isWritable()) {
                pause.pause();
                to.whenWritable().addListener(_ -> pause.resume());
                watchForReset(from, to);
            } else if (bypass != null) {
                bypass.copied(length, to);
            }
        }

        @Override
        public @Nullable SpliceTarget spliceTarget() {
            Channel<Buffer> to = other().channel;
            return bypass != null && to != null ? bypass.spliceTarget(to) : null;
        }

        /** A socket that is not read reports no reset. A scheduled task has it looked at, which finds one. */
        private void watchForReset(Channel<Buffer> from, Channel<Buffer> to) {
            if (watching) {
                return;
            }
            watching = true;
            Runnable look = () -> {
                watching = false;
                if (from.support().hasSocketFailed()) {
                    firstCause.compareAndSet(null, from.support().closedError());
                    other().abortIfStalled();
                } else if (!to.isWritable() && to.isOpen()) {
                    watchForReset(from, to);
                }
            };
            from.schedule(look, to.limits().closeTimeout().dividedBy(LOOKS_IN_A_CLOSE_TIMEOUT));
        }

        /** One look may pass before a reset is found and one before a stall is, and both count against the timeout. */
        private void abortIfStalled() {
            Duration timeout = original.limits().closeTimeout();
            original.setTimeout(Timeout.WRITE, timeout.minus(timeout.dividedBy(LOOKS_IN_A_CLOSE_TIMEOUT / 2)));
        }

        @Override
        public boolean canMove(Channel<Buffer> own) {
            return other().original.support().mover() != null;
        }

        @Override
        public void onEndOfInput(Channel<Buffer> from) {
            inputEnded = true;
            requireNonNull(other().channel).shutdownOutput();
        }

        @Override
        public void onTimeout(Channel<Buffer> own, Timeout timeout) {
            var cause = timeout.expiredOn(own);
            // Until the other side's input has ended, this side's peer has only a part, which must not look whole.
            if (timeout == Timeout.WRITE || !other().inputEnded) {
                own.abort(cause);
            } else {
                own.close(cause);
            }
        }

        /** Ends in a reset, as a clean end would make a stream that was cut off look whole. */
        private void cutOff(Throwable cause) {
            abortIfStalled();
            original.flush().addListener(_ -> original.abort(cause));
        }

        private void closed(@Nullable Throwable cause) {
            firstCause.compareAndSet(null, cause);
            End other = other();
            if (cause != null && !inputEnded) {
                other.cutOff(cause);
            } else if (cause != null || !inputEnded || !other.inputEnded) {
                // With both ends passed on it closes by itself, and a slow reader is under no close timeout.
                other.original.support().close(cause);
            }
            if (toClose.decrementAndGet() == 0) {
                Throwable first = firstCause.get();
                if (first == null) {
                    done.succeed(null);
                } else {
                    done.fail(first);
                }
            }
        }
    }
}
