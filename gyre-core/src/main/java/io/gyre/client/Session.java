package io.gyre.client;

import static java.util.Objects.requireNonNull;

import io.gyre.channel.Channel;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One connection of a {@link Client}, as its greeting, its push listener and a borrower see it. Calls are pipelined and
 * end as the client's do, but never move to another connection. Any thread may call any method, and none blocks.
 *
 * @param <Q> a request
 * @param <R> a reply
 */
public final class Session<Q, R> {
    private final Channel<Q> channel;
    private final CallStage<Q, R> stage;
    private final SerialQueue inbox;
    private final Protocol<Q, R> protocol;

    Session(Channel<Q> channel, CallStage<Q, R> stage, Protocol<Q, R> protocol) {
        this.channel = channel;
        this.stage = stage;
        this.protocol = protocol;
        inbox = new SerialQueue(channel.loop());
    }

    /** As {@link Client#call(Object)}, on this connection. */
    public LoopFuture<R> call(Q request) {
        return call(request, protocol.timeout());
    }

    /** As {@link Client#call(Object, Duration)}, on this connection. */
    public LoopFuture<R> call(Q request, Duration timeout) {
        return start(requireNonNull(request, "request"), timeout);
    }

    /**
     * Waits for a reply without sending a request, as for the banner of a server that speaks first. Call it before the
     * message can arrive, which for a banner is in the greeting itself. Where replies are matched by id, it takes the
     * first that matches no call.
     *
     * <p>Use it only for a message that is certain to come. Like a call, it keeps its place in the order even if it is
     * cancelled, and would take the next call's reply. A message that may not come is a
     * {@linkplain Client.Builder#pushes push}.
     */
    public LoopFuture<R> receive() {
        return start(null, protocol.timeout());
    }

    /**
     * {@return the channel} Write to it only what gets no reply, or gets a push. Such a write has no order with calls
     * that are still to be sent. Closing it lets the calls that were made finish first, within its
     * {@link io.gyre.channel.Limits#closeTimeout()}.
     */
    public Channel<Q> channel() {
        return channel;
    }

    private LoopFuture<R> start(@Nullable Q request, Duration timeout) {
        long nanos = Arguments.nanos(Arguments.positive("the timeout", timeout));
        EventLoop caller = EventLoop.current();
        EventLoop loop = caller != null ? caller : channel.loop();
        long now = loop.nanoTime();
        var call = new Call<Q, R>(request, loop.newPromise(), caller, now, now + nanos, null);
        if (channel.isOpen()) {
            submit(call);
        } else {
            call.fail(ClientException.Reason.CONNECTION_LOST, channel + " has closed", null);
        }
        return call.future();
    }

    boolean isHeldUp() {
        return stage.isHeldUp();
    }

    void submit(Call<Q, R> call) {
        if (inbox.isClear()) {
            stage.accept(call);
        } else {
            inbox.execute(() -> stage.accept(call));
        }
    }

    @Override
    public String toString() {
        return channel.toString();
    }
}
