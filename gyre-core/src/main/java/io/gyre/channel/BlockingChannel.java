package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.connection.ClosedException;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.internal.LoopCore;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A channel as blocking code sees it, made for virtual threads. Back-pressure is natural: a send waits while the
 * channel is not writable, and reading pauses while nobody receives. Any thread but a loop's may call it. A timeout or
 * an interrupt loses nothing, and leaves the channel open. It waits in real time, so it does not work in the simulator.
 *
 * @param <I> what it receives; a {@link Buffer} arrives on the heap
 * @param <O> what it sends
 */
public final class BlockingChannel<I, O> implements Closeable {
    /** Enough to spare a change of thread for each message, and few enough to bound what they hold. */
    private static final int READ_AHEAD = 4;

    private static final Duration FOREVER = Duration.ofNanos(Long.MAX_VALUE);

    /**
     * The blocking code that serves one connection.
     *
     * @param <I> what it receives
     * @param <O> what it sends
     */
    @FunctionalInterface
    public interface Session<I, O> {
        /** Serves the connection, which closes when this returns or throws. Called off the loop. */
        void run(BlockingChannel<I, O> channel) throws Exception;
    }

    private final Channel<O> channel;
    private final Pause pause;
    private final Object lock = new Object();
    private final ArrayDeque<I> received = new ArrayDeque<>(2);
    private boolean inputEnded;
    private final boolean hasSession;
    private boolean closed;

    /** Why no more will be received, while the channel stays open for a session's last replies. */
    private volatile @Nullable Throwable stopped;

    private BlockingChannel(Pipeline<I, O> pipeline, boolean hasSession) {
        if (LoopCore.of(pipeline.loop()).isSimulated()) {
            throw new UnsupportedOperationException("a blocking view waits in real time, so it cannot be simulated");
        }
        this.hasSession = hasSession;
        channel = pipeline.handle(new Receiver());
        pause = channel.newPause();
    }

    /**
     * Ends a pipeline, inside its initializer and so on the loop, with a session that runs on a virtual thread of its
     * own. After bad input or at a graceful shutdown the session can still answer what had arrived: its next {@link
     * #receive()} beyond that throws, and the channel closes when it ends. A shutdown closes at once a channel that has
     * received nothing.
     */
    public static <I, O> Channel<O> serve(Pipeline<I, O> pipeline, Session<I, O> session) {
        requireNonNull(session, "session");
        BlockingChannel<I, O> view = new BlockingChannel<>(pipeline, true);
        LoopCore core = LoopCore.of(pipeline.loop());
        core.group().blockingCalls().runUnbounded(() -> view.run(session));
        core.hold();
        return view.channel;
    }

    /**
     * Connects, and waits for the view.
     *
     * @param layers adds the layers of the pipeline, on the loop
     */
    public static <I, O> BlockingChannel<I, O> connect(
            Bootstrap bootstrap, Function<Pipeline<Buffer, Buffer>, Pipeline<I, O>> layers, SocketAddress remote)
            throws IOException, InterruptedException {
        refuseOnLoop();
        CompletableFuture<BlockingChannel<I, O>> made = new CompletableFuture<>();
        LoopFuture<Channel<O>> connected = bootstrap
                .pipeline(pipeline -> {
                    BlockingChannel<I, O> view = new BlockingChannel<>(layers.apply(pipeline), false);
                    made.complete(view);
                    return view.channel;
                })
                .connect(remote);
        try {
            connected.sync();
        } catch (InterruptedException e) {
            if (!connected.cancel(false) && connected.isSuccess()) {
                connected.resultNow().abort(e);
            }
            throw e;
        }
        return made.resultNow();
    }

    private void run(Session<I, O> session) {
        try {
            session.run(this);
            channel.close();
        } catch (Throwable error) {
            if (isOrdinaryEnd(error)) {
                channel.close();
            } else {
                channel.support().closeAndReport(error);
            }
        } finally {
            LoopCore.of(channel.loop()).release();
        }
    }

    /** Finding the channel closed is how a session normally learns of a reset or a shutdown, which is no news. */
    private boolean isOrdinaryEnd(Throwable error) {
        Throwable cause = error.getCause();
        if (cause != null && cause == stopped) {
            return cause instanceof ClosedException;
        }
        return error instanceof IOException
                && (!channel.isOpen() || cause == channel.support().closedError());
    }

    /** {@return the channel underneath, for its addresses, limits and half-close} */
    public Channel<O> channel() {
        return channel;
    }

    /**
     * Waits for the next message, and returns it, or null at a clean end of input.
     *
     * @throws IOException once the messages that had arrived are used up, if the input was bad or cut short
     */
    public @Nullable I receive() throws IOException, InterruptedException {
        return receive(FOREVER);
    }

    /** Like {@link #receive()}, but throws {@link SocketTimeoutException} if nothing comes in time. */
    public @Nullable I receive(Duration timeout) throws IOException, InterruptedException {
        refuseOnLoop();
        long deadline = System.nanoTime() + LoopCore.delayNanos(timeout);
        synchronized (lock) {
            while (received.isEmpty() && !inputEnded) {
                Throwable why = stopped;
                if (why != null || closed) {
                    throw asIoException(why != null ? why : channel.support().closedError());
                }
                long left = deadline - System.nanoTime();
                if (left <= 0) {
                    throw new SocketTimeoutException("nothing was received within " + timeout + " on " + channel);
                }
                TimeUnit.NANOSECONDS.timedWait(lock, left);
            }
            I message = received.poll();
            if (received.isEmpty() && stopped == null) {
                pause.resume();
            }
            return message;
        }
    }

    /** Waits until the channel is writable, then queues a message. It throws if the output has ended. */
    public void send(O message) throws IOException, InterruptedException {
        send(message, FOREVER);
    }

    /** Like {@link #send(Object)}, but throws {@link SocketTimeoutException}, and sends nothing, if time runs out. */
    public void send(O message, Duration timeout) throws IOException, InterruptedException {
        refuseOnLoop();
        if (!channel.isWritable()) {
            await(channel.whenWritable(), timeout);
        }
        if (!channel.write(message)) {
            throw asIoException(channel.support().closedError());
        }
    }

    /** Waits until the system has taken everything sent so far. */
    public void flush() throws IOException, InterruptedException {
        refuseOnLoop();
        await(channel.flush(), FOREVER);
    }

    /** Closes the channel, and waits until what was sent has been delivered. It throws if the close had a cause. */
    @Override
    public void close() throws IOException {
        refuseOnLoop();
        try {
            await(channel.close(), FOREVER);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while " + channel + " was closing");
        }
    }

    private void await(LoopFuture<?> future, Duration timeout) throws IOException, InterruptedException {
        try {
            future.get(LoopCore.delayNanos(timeout), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw asIoException(requireNonNull(e.getCause()));
        } catch (TimeoutException e) {
            throw new SocketTimeoutException(channel + " did not become writable within " + timeout);
        } finally {
            future.cancel(false);
        }
    }

    // A new exception each time: try-with-resources cannot add one to itself, and the stack should be the caller's.
    private static IOException asIoException(Throwable cause) {
        return new IOException(cause.getMessage(), cause);
    }

    private static void refuseOnLoop() {
        if (EventLoop.current() != null) {
            throw new IllegalStateException("a blocking view must not be used on an event loop, which it would stall");
        }
    }

    private final class Receiver implements Handler<I, O> {
        private boolean hasReceived;

        @Override
        public void onMessage(Channel<O> from, I message) {
            hasReceived = true;
            @SuppressWarnings("unchecked") // It is the same message, or a Buffer in place of a Buffer.
            I kept = (I) Messages.keep(message);
            synchronized (lock) {
                received.add(kept);
                if (received.size() >= READ_AHEAD) {
                    pause.pause();
                }
                lock.notifyAll();
            }
        }

        @Override
        public void onEndOfInput(Channel<O> from) {
            synchronized (lock) {
                inputEnded = true;
                lock.notifyAll();
            }
        }

        @Override
        public void onError(Channel<O> from, Throwable error) {
            if (hasSession) {
                stop(error);
            } else {
                from.close(error);
            }
        }

        @Override
        public void onShutdown(Channel<O> from) {
            if (hasSession && hasReceived) {
                stop(new ClosedException());
            } else {
                from.close();
            }
        }

        private void stop(Throwable why) {
            // The end of the session closes it.
            channel.keepOpenUntil(channel.closeFuture());
            synchronized (lock) {
                if (stopped == null) {
                    stopped = why;
                }
                pause.pause();
                lock.notifyAll();
            }
        }

        @Override
        public void onClose(Channel<O> from, @Nullable Throwable cause) {
            synchronized (lock) {
                closed = true;
                lock.notifyAll();
            }
        }
    }
}
