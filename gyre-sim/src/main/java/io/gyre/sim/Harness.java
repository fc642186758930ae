package io.gyre.sim;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Initializer;
import io.gyre.channel.Limits;
import io.gyre.channel.ServerBootstrap;
import io.gyre.channel.Stage;
import io.gyre.channel.StageContext;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Tests one pipeline with no network: feed it, read what comes out, and move its clock. The pipeline runs in a real
 * accepted channel, with no close linger, and each method returns once all that it caused has happened. Use it on the
 * thread that made it.
 *
 * @param <W> what the channel accepts
 */
public abstract sealed class Harness<W> implements AutoCloseable {
    private static final int PORT = 1;

    private final Simulation simulation = new Simulation(0);
    private final Peer peer = new Peer();
    private final Channel<Buffer> far;
    private final Channel<W> channel;
    private final LoopFuture<@Nullable Void> closed;

    private Harness(Initializer<Buffer, Buffer, W> initializer) {
        simulation.faults().none().latency(Duration.ZERO, Duration.ZERO).blockingTime(Duration.ZERO, Duration.ZERO);
        // A close that watched the kernel deliver would wait for a timer, and this clock moves only when asked.
        simulation.faults().hiddenDelivery(1);
        simulation.setTimeLimit(Duration.ofNanos(Long.MAX_VALUE));
        CompletableFuture<Channel<W>> built = new CompletableFuture<>();
        try {
            far = connect(pipeline -> {
                try {
                    built.complete(initializer.build(pipeline));
                } catch (Exception | Error e) {
                    built.completeExceptionally(e);
                    throw e;
                }
                return built.resultNow();
            });
            simulation.runUntil("the pipeline to be built", built::isDone);
            if (built.isCompletedExceptionally()) {
                throw new IllegalStateException("the initializer threw " + built.exceptionNow(), built.exceptionNow());
            }
            channel = built.resultNow();
            closed = channel.closeFuture();
            settle();
        } catch (RuntimeException | Error e) {
            simulation.world.end();
            throw e;
        }
    }

    private Channel<Buffer> connect(Initializer<Buffer, Buffer, W> initializer) {
        try {
            new ServerBootstrap()
                    .group(group("pipeline"))
                    .childLimits(Limits.DEFAULT.withCloseLinger(Duration.ZERO))
                    .childPipeline(initializer)
                    .bind(PORT)
                    .sync();
            return new Bootstrap()
                    .group(group("peer"))
                    .pipeline(pipeline -> pipeline.handle(peer))
                    .connect("pipeline", PORT)
                    .sync();
        } catch (IOException | InterruptedException e) {
            throw new AssertionError("a network with no faults failed", e);
        }
    }

    private EventLoopGroup group(String host) {
        return simulation.host(host).newGroup(EventLoopGroup.builder().threads(1));
    }

    /** {@return a harness for a whole pipeline, from bytes to its handler} */
    public static <W> OfBytes<W> ofBytes(Initializer<Buffer, Buffer, W> initializer) {
        return new OfBytes<>(initializer);
    }

    /** {@return a harness for the part of a pipeline that comes after its codec} */
    public static <I, O, W> OfMessages<I, O, W> ofMessages(Initializer<I, O, W> initializer) {
        return new OfMessages<>(initializer, new Tap<>());
    }

    /** {@return the channel, to write to or close} The test's thread is not its loop, as with a real one. */
    public final Channel<W> channel() {
        settle();
        return channel;
    }

    /** Moves the clock, and runs the timers that fall due. */
    public final void advance(Duration duration) {
        simulation.runFor(duration);
    }

    /** Ends the input cleanly. */
    public final void endInput() {
        var _ = far.shutdownOutput();
        settle();
    }

    /** Resets the connection, as a peer that aborts does. */
    public final void reset() {
        far.abort();
        settle();
    }

    /** {@return whether the pipeline has ended its output cleanly, alone or by closing} */
    public final boolean isOutputEnded() {
        settle();
        return peer.ended;
    }

    /** {@return whether the channel has closed} */
    public final boolean isClosed() {
        settle();
        return closed.isDone();
    }

    /** {@return why the channel closed, or null if it is open or closed in order} */
    public final @Nullable Throwable closeCause() {
        settle();
        return closed.cause();
    }

    /** Aborts the channel if it is open, and frees its memory. */
    @Override
    public final void close() {
        simulation.world.end();
    }

    final void settle() {
        advance(Duration.ZERO);
    }

    /**
     * A harness that stands where the socket would.
     *
     * @param <W> what the channel accepts
     */
    public static final class OfBytes<W> extends Harness<W> {
        private OfBytes(Initializer<Buffer, Buffer, W> initializer) {
            super(initializer);
        }

        /** Has bytes arrive: in one read, if they are at most 64 KiB. */
        public void feed(Bytes bytes) {
            super.far.write(new Buffer().write(bytes));
            settle();
        }

        /** Has text arrive, as UTF-8. */
        public void feed(String text) {
            feed(Bytes.of(text));
        }

        /** {@return the bytes that were sent since the last call} */
        public Bytes output() {
            settle();
            return super.peer.received.readBytes();
        }

        /** Sets whether the peer has stopped reading. The sockets hold about 512 KiB, and then writes queue. */
        public void setStalled(boolean stalled) {
            if (stalled) {
                super.far.pause();
            } else {
                super.far.resume();
            }
            settle();
        }
    }

    /**
     * A harness that stands where the codec would.
     *
     * @param <I> what is fed
     * @param <O> what comes out
     * @param <W> what the channel accepts
     */
    public static final class OfMessages<I, O, W> extends Harness<W> {
        private final Tap<I, O> tap;

        private OfMessages(Initializer<I, O, W> initializer, Tap<I, O> tap) {
            super(pipeline -> initializer.build(pipeline.add(tap)));
            this.tap = tap;
        }

        /** Has a message arrive. */
        public void feed(I message) {
            requireNonNull(message, "message");
            StageContext<I, Buffer> context = requireNonNull(tap.context);
            context.execute(() -> context.deliver(message));
            settle();
        }

        /** {@return the messages that were written since the last call} */
        public List<O> output() {
            settle();
            List<O> taken = List.copyOf(tap.written);
            tap.written.clear();
            return taken;
        }
    }

    private static final class Peer implements Handler<Buffer, Buffer> {
        final Buffer received = new Buffer();
        boolean ended;

        @Override
        public void onMessage(Channel<Buffer> channel, Buffer bytes) {
            received.write(bytes);
        }

        @Override
        public void onEndOfInput(Channel<Buffer> channel) {
            ended = true;
        }
    }

    private static final class Tap<I, O> implements Stage<Buffer, I, O, Buffer> {
        final List<O> written = new ArrayList<>();

        @Nullable
        StageContext<I, Buffer> context;

        @Override
        public void onOpen(StageContext<I, Buffer> opened) {
            context = opened;
        }

        @Override
        public void onMessage(StageContext<I, Buffer> unused, Buffer bytes) {
            throw new AssertionError("nothing feeds this harness bytes");
        }

        @Override
        @SuppressWarnings("unchecked") // A buffer stands in for a buffer, as the one written may be lent.
        public void onWrite(StageContext<I, Buffer> unused, O message) {
            written.add(message instanceof Buffer bytes ? (O) new Buffer().write(bytes) : message);
        }
    }
}
