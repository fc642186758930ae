package io.gyre.channel;

import io.gyre.buffer.Buffer;
import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs a handler's callbacks off the loop. Reading is paused while any is owed, so a message is only decoded when the
 * one before it has been handled: pauses, closes and errors are as exact as they are on the loop.
 */
final class Offload<I, O> implements Handler<I, O>, HandlerNode.ClosesItself {
    /** The raw bytes that a callback left unread, of so many that it was offered, and the node that they came from. */
    private record Leftover(Buffer bytes, int offered, Node source) {}

    private final Handler<I, O> handler;
    private final @Nullable Executor executor;
    private final AttributeKey<Lane> lanes = new AttributeKey<>("offloaded callbacks");

    Offload(Handler<I, O> handler, @Nullable Executor executor) {
        this.handler = handler;
        this.executor = executor;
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
        if (!(message instanceof Buffer lent)) {
            lane(channel).add(() -> handler.onMessage(channel, message));
            return;
        }
        Buffer copy = new Buffer().write(lent);
        int offered = copy.size();
        boolean stream = lent == channel.end.bytes;
        @SuppressWarnings("unchecked") // The message was a Buffer too.
        I onHeap = (I) copy;
        Lane lane = lane(channel);
        Node source = source(channel.end);
        if (stream) {
            lane.borrowInput();
        }
        lane.add(() -> {
            try {
                handler.onMessage(channel, onHeap);
            } finally {
                if (stream && !copy.isEmpty()) {
                    lane.keep(new Leftover(new Buffer().write(copy), offered, source));
                }
            }
        });
    }

    private static Node source(HandlerNode end) {
        Node node = end.below();
        while (node.ignoresInput()) {
            node = node.below();
        }
        return node;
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
        lane(channel).add(() -> handler.onWritable(channel));
    }

    @Override
    public void onEvent(Channel<O> channel, Object event) {
        lane(channel).add(() -> handler.onEvent(channel, event));
    }

    @Override
    public void onTimeout(Channel<O> channel, Timeout timeout) {
        lane(channel).add(() -> handler.onTimeout(channel, timeout));
    }

    @Override
    public void onError(Channel<O> channel, Throwable error) {
        Lane lane = lane(channel);
        lane.add(() -> lane.error(error));
    }

    @Override
    public void onShutdown(Channel<O> channel) {
        Lane lane = lane(channel);
        lane.add(() -> handler.onShutdown(channel));
        lane.add(channel::close);
    }

    @Override
    @SuppressWarnings("unchecked") // It is this handler's own channel.
    public void closeAfterCallbacks(Channel<?> channel, Throwable cause) {
        lane((Channel<O>) channel).add(() -> channel.close(cause));
    }

    @Override
    public void onClose(Channel<O> channel, @Nullable Throwable cause) {
        lane(channel).addLast(() -> {
            try {
                handler.onClose(channel, cause);
            } catch (Throwable error) {
                channel.connection.core.report("a handler's onClose threw", error);
            }
        });
    }

    /** One connection's callbacks, in order. The loop adds them, and one thread at a time runs them. */
    private final class Lane implements Runnable {
        private final Channel<O> channel;
        private final Connection connection;
        private final Pause pause;
        private final ArrayDeque<Node.Action> owed = new ArrayDeque<>(2);
        private boolean running;
        private boolean hasInput;
        private @Nullable Leftover leftover;

        Lane(Channel<O> channel) {
            this.channel = channel;
            connection = channel.connection;
            pause = channel.newPause();
        }

        synchronized void borrowInput() {
            // First, so that it is not taken for a pause of the callback's.
            pause.pause();
            Extras extras = connection.ownExtras();
            extras.pausedWhileLent = false;
            extras.inputLent = true;
            hasInput = true;
        }

        // After an upgrade a connection can have two lanes, and only the one that borrowed may end the loan.
        private synchronized void endLoan() {
            if (hasInput) {
                hasInput = false;
                connection.ownExtras().inputLent = false;
            }
        }

        void add(Node.Action callback) {
            if (needsThread(callback) && !start()) {
                synchronized (this) {
                    owed.clear();
                }
                run();
            }
        }

        /** For the callback that must run whatever happens: on the loop, if the executor will not have it. */
        void addLast(Node.Action callback) {
            if (needsThread(callback) && !start()) {
                run();
            }
        }

        private synchronized boolean needsThread(Node.Action callback) {
            owed.add(callback);
            if (running) {
                return false;
            }
            running = true;
            pause.pause();
            connection.core.hold();
            return true;
        }

        private boolean start() {
            try {
                if (executor == null) {
                    connection.core.group().blockingCalls().runUnbounded(this);
                } else {
                    executor.execute(this);
                }
                return true;
            } catch (RuntimeException | Error refusal) {
                connection.abortAndReport(refusal);
                return false;
            }
        }

        @Override
        public void run() {
            for (Node.Action callback = next(); callback != null; callback = next()) {
                try {
                    callback.run();
                } catch (Throwable error) {
                    error(error);
                }
            }
            connection.core.release();
        }

        synchronized void keep(Leftover left) {
            leftover = left;
        }

        private synchronized Node.@Nullable Action next() {
            Node.Action callback = owed.poll();
            if (callback == null) {
                running = false;
                if (leftover == null) {
                    endLoan();
                    pause.resume();
                } else {
                    connection.core.post(() -> connection.inbound.notice(null, this::giveBack));
                }
            }
            return callback;
        }

        /** Puts the raw bytes that the handler left in front of those that have arrived since, and reads on. */
        private void giveBack() {
            Leftover left = takeLeftover();
            if (left == null) {
                return;
            }
            endLoan();
            Node node = reader(left.source);
            long limit = connection.limits.maxUnreadBytes();
            boolean untouched = left.bytes.size() == left.offered && node == channel.end;
            boolean nothingNew = node.unreadBytes() == 0;
            node.addBytes(left.bytes.write(node.bytes()));
            // As on the loop, one that paused without reading is owed another offer.
            boolean paused = connection.extras.pausedWhileLent || connection.inbound.isHalted(node);
            if (untouched && (nothingNew || left.offered > limit) && !paused) {
                node.awaitMoreBytes(limit);
            }
        }

        private synchronized @Nullable Leftover takeLeftover() {
            Leftover left = leftover;
            leftover = null;
            if (!running) {
                pause.resume();
            }
            return left;
        }

        /** The handler's node, or else the layer that an edit has since put in the way of the source's bytes. */
        private Node reader(Node source) {
            Node next = source.live().above();
            Node node = next;
            while (node.ignoresInput()) {
                node = node.above();
            }
            return node == channel.end ? node : next;
        }

        void error(Throwable error) {
            try {
                handler.onError(channel, error);
            } catch (Throwable second) {
                if (second != error) {
                    error.addSuppressed(second);
                }
                connection.failAndReport(error);
            }
        }
    }
}
