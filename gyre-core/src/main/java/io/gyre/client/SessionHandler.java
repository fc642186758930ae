package io.gyre.client;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Pipeline;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** Builds a session's pipeline, ends it, and starts the greeting. */
final class SessionHandler<Q, R> implements Handler<R, Q> {
    private final Protocol<Q, R> protocol;
    private final CallStage<Q, R> stage;
    private @Nullable Session<Q, R> session;
    private @Nullable LoopFuture<Session<Q, R>> greeted;

    private SessionHandler(Protocol<Q, R> protocol) {
        this.protocol = protocol;
        stage = new CallStage<>(protocol, push -> protocol.pushListener().accept(requireNonNull(session), push));
    }

    static <Q, R> LoopFuture<Ready<Session<Q, R>>> open(Protocol<Q, R> protocol, SocketAddress server, EventLoop loop) {
        var handler = new SessionHandler<>(protocol);
        Bootstrap bootstrap = new Bootstrap().connectTimeout(protocol.pool().connectTimeout());
        protocol.bootstrap().accept(bootstrap);
        LoopFuture<Channel<Q>> connecting =
                bootstrap.group(loop).pipeline(handler::build).connect(server);
        return Ready.after(loop, connecting, _ -> requireNonNull(handler.greeted, "onOpen has run"));
    }

    private Channel<Q> build(Pipeline<Buffer, Buffer> pipeline) {
        Channel<Q> channel = protocol.layers().apply(pipeline).add(stage).handle(this);
        session = new Session<>(channel, stage, protocol);
        return channel;
    }

    /** The greeting starts here, ahead of any message, so that it can wait for a banner. TLS holds what it writes. */
    @Override
    public void onOpen(Channel<Q> channel) {
        Session<Q, R> opened = requireNonNull(session);
        var greeting = protocol.greeting();
        Promise<Session<Q, R>> atOnce = channel.loop().newPromise();
        greeted = atOnce;
        try {
            if (greeting == null) {
                atOnce.succeed(opened);
            } else {
                greeted = requireNonNull(greeting.apply(opened), "the greeting's future")
                        .map(_ -> opened);
            }
        } catch (Throwable error) {
            atOnce.fail(error);
        }
    }

    @Override
    public void onMessage(Channel<Q> channel, R message) {
        throw new AssertionError("the call stage delivers nothing");
    }

    @Override
    public void onWritable(Channel<Q> channel) {
        stage.sendWhatWaits();
    }

    /** The error is logged, since there may be no call to carry it. */
    @Override
    public void onError(Channel<Q> channel, Throwable error) throws Exception {
        Handler.super.onError(channel, error);
        channel.abort(error);
    }
}
