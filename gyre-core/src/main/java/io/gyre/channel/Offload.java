package io.gyre.channel;

import io.gyre.buffer.Buffer;
import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs a handler's callbacks off the loop. Reading is paused while any is owed, so a message is only decoded when the
 * one before it has been handled: pauses, closes and errors are as exact as they are on the loop.
 */
final class Offload<I, O> implements WrappingHandler<I, O> {
    private static final Object WRITABLE = new Object();

    private final Handler<I, O> handler;
    private final @Nullable Executor executor;
    private final AttributeKey<Lane> lanes = new AttributeKey<>("offloaded callbacks");

    Offload(Handler<I, O> handler, @Nullable Executor executor) {
        this.handler = handler;
        this.executor = executor;
    }

    @Override
    public Handler<I, O> handler() {
        return handler;
    }

    /** Offloads another handler to the same place. */
    Offload<I, O> around(Handler<I, O> other) {
        return new Offload<>(other, executor);
    }

    private Lane lane(Channel<O> channel) {
        Lane lane = channel.get(lanes);
        if (lane == null || lane.channel != channel) {
            lane = new Lane(channel);
            channel.set(lanes, lane);
        }
        return lane;
    }

    @Override
    public void onMessage(Channel<O> channel, I message) {
        Lane lane = lane(channel);
        // It pauses first, so that this is not taken for a pause of the callback's.
        lane.pause.pause();
        BorrowedInput borrowed =
                message instanceof Buffer lent ? channel.support().borrowInput(lent) : null;
        @SuppressWarnings("unchecked") // It is the same message, or a Buffer in place of a Buffer.
        I kept = (I) (borrowed != null ? borrowed.bytes() : Messages.keep(message));
        lane.add(() -> {
            lane.setBorrowed(borrowed);
            handler.onMessage(channel, kept);
        });
    }

    @Override
    public void onOpen(Channel<O> channel) {
        lane(channel).add(() -> handler.onOpen(channel));
    }

    @Override
    public void onEndOfInput(Channel<O> channel) {
        lane(channel).add(() -> handler.onEndOfInput(channel));
    }

    @Override
    public void onWritable(Channel<O> channel) {
        lane(channel).addUnlessOwed(WRITABLE, () -> handler.onWritable(channel));
    }

    @Override
    public void onEvent(Channel<O> channel, Object event) {
        lane(channel).add(() -> handler.onEvent(channel, event));
    }

    @Override
    public void onTimeout(Channel<O> channel, Timeout timeout) {
        lane(channel).addUnlessOwed(timeout, () -> handler.onTimeout(channel, timeout));
    }

    @Override
    public void onError(Channel<O> channel, Throwable error) {
        lane(channel).addBeforeClose(() -> channel.tellError(handler, error));
    }

    @Override
    public void onShutdown(Channel<O> channel) {
        lane(channel).addBeforeClose(() -> handler.onShutdown(channel));
    }

    @Override
    public boolean canMove(Channel<O> channel) throws Exception {
        return lane(channel).isIdle() && handler.canMove(channel);
    }

    @Override
    public void onMove(Channel<O> channel, EventLoop from) {
        Lane lane = lane(channel);
        lane.core = LoopCore.of(channel.loop());
        lane.add(() -> handler.onMove(channel, from));
    }

    @Override
    public void onDiscard(Channel<O> channel, O message, Throwable cause) {
        lane(channel).addLast("onDiscard", () -> handler.onDiscard(channel, message, cause));
    }

    @Override
    public void onRemove(Channel<O> channel) {
        lane(channel).addLast("onRemove", () -> handler.onRemove(channel));
        // Attributes last through an upgrade, and this one would keep the handler until the connection closed.
        channel.set(lanes, null);
    }

    @Override
    public void onClose(Channel<O> channel, @Nullable Throwable cause) {
        lane(channel).addLast("onClose", () -> handler.onClose(channel, cause));
    }

    /** One connection's callbacks, in order. The loop adds them, and one thread at a time runs them. */
    private final class Lane implements Runnable {
        private final Channel<O> channel;
        private final Pause pause;
        private final ArrayDeque<Callback> owed = new ArrayDeque<>(2);

        /** The loop whose shutdown waits for the callbacks. It changes only while none is running. */
        private LoopCore core;

        private boolean running;

        /** The kinds of recurring callback that are owed and have not begun. */
        private final List<Object> owedKinds = new ArrayList<>();

        /** The raw input of the last message, until the last callback that is owed has run. */
        private @Nullable BorrowedInput borrowed;

        Lane(Channel<O> channel) {
            this.channel = channel;
            core = LoopCore.of(channel.loop());
            pause = channel.newPause();
        }

        synchronized boolean isIdle() {
            return !running;
        }

        synchronized void setBorrowed(@Nullable BorrowedInput input) {
            borrowed = input;
        }

        /** For a callback that Gyre follows with a close, which must wait for it. */
        void addBeforeClose(Callback callback) {
            Promise<@Nullable Void> done = channel.newPromise();
            channel.keepOpenUntil(done);
            add(callback);
            add(() -> done.succeed(null));
        }

        /** For news that recurs for as long as the handler is busy, and says no more the second time. */
        void addUnlessOwed(Object kind, Callback callback) {
            synchronized (this) {
                if (owedKinds.contains(kind)) {
                    return;
                }
                owedKinds.add(kind);
            }
            add(() -> {
                synchronized (this) {
                    owedKinds.remove(kind);
                }
                callback.run();
            });
        }

        void add(Callback callback) {
            if (needsThread(callback) && !start()) {
                synchronized (this) {
                    owed.clear();
                }
                run();
            }
        }

        /** For the callback that must run whatever happens: on the loop, if the executor will not have it. */
        void addLast(String name, Callback callback) {
            if (needsThread(() -> channel.support().callLast("a handler's " + name, callback)) && !start()) {
                run();
            }
        }

        private synchronized boolean needsThread(Callback callback) {
            owed.add(callback);
            if (running) {
                return false;
            }
            running = true;
            pause.pause();
            core.hold();
            return true;
        }

        private boolean start() {
            try {
                if (executor == null) {
                    core.group().blockingCalls().runUnbounded(this);
                } else {
                    executor.execute(this);
                }
                return true;
            } catch (RuntimeException | Error refusal) {
                channel.support().abortAndReport(refusal);
                return false;
            }
        }

        @Override
        public void run() {
            LoopCore held = core;
            for (Callback callback = next(); callback != null; callback = next()) {
                try {
                    callback.run();
                } catch (Throwable error) {
                    channel.tellError(handler, error);
                }
            }
            held.release();
        }

        private synchronized @Nullable Callback next() {
            Callback callback = owed.poll();
            if (callback == null) {
                running = false;
                if (borrowed == null) {
                    pause.resume();
                } else {
                    borrowed.giveBack(this::inputReturned);
                }
            }
            return callback;
        }

        private synchronized void inputReturned() {
            borrowed = null;
            if (!running) {
                pause.resume();
            }
        }
    }
}
