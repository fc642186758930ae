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
import io.gyre.tls.Tls;
import java.io.EOFException;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** Ends a session's pipeline, and gets the session ready: connected, greeted, and with any TLS handshake done. */
final class SessionHandler<Q, R> implements Handler<R, Q> {
    private final Protocol<Q, R> protocol;
    private final Promise<Session<Q, R>> ready;
    private final CallStage<Q, R> stage;
    private @Nullable Session<Q, R> session;

    private SessionHandler(Protocol<Q, R> protocol, EventLoop loop) {
        this.protocol = protocol;
        ready = loop.newPromise();
        stage = new CallStage<>(protocol, push -> protocol.pushListener().accept(session(), push));
    }

    /** Returns the future of a session that is ready. If it fails or is cancelled, nothing is left open. */
    static <Q, R> LoopFuture<Session<Q, R>> open(Protocol<Q, R> protocol, SocketAddress server, EventLoop loop) {
        var handler = new SessionHandler<>(protocol, loop);
        Bootstrap bootstrap = new Bootstrap().connectTimeout(protocol.pool().connectTimeout());
        protocol.bootstrap().accept(bootstrap);
        LoopFuture<Channel<Q>> connecting =
                bootstrap.group(loop).pipeline(handler::build).connect(server);
        handler.after(connecting, () -> {});
        return handler.ready.addListener(outcome -> {
            Throwable cause = outcome.cause();
            if (cause != null && !connecting.cancel(false) && connecting.isSuccess()) {
                connecting.resultNow().abort(cause);
            }
        });
    }

    private Channel<Q> build(Pipeline<Buffer, Buffer> pipeline) {
        Channel<Q> channel = protocol.layers().apply(pipeline).add(stage).handle(this);
        session = new Session<>(channel, stage, protocol);
        return channel;
    }

    /** The greeting starts here, ahead of any message, so that it can wait for a banner. TLS holds what it writes. */
    @Override
    public void onOpen(Channel<Q> channel) {
        var greeting = protocol.greeting();
        if (greeting == null) {
            awaitTls(channel);
        } else {
            after(requireNonNull(greeting.apply(session()), "the greeting's future"), () -> awaitTls(channel));
        }
    }

    private void awaitTls(Channel<Q> channel) {
        LoopFuture<?> handshake;
        try {
            handshake = Tls.handshake(channel);
        } catch (IllegalStateException noTlsStage) {
            ready.succeed(session());
            return;
        }
        after(handshake, () -> ready.succeed(session()));
    }

    private void after(LoopFuture<?> step, Runnable next) {
        step.addListener(outcome -> {
            Throwable cause = outcome.cause();
            if (cause == null) {
                next.run();
            } else {
                ready.fail(cause);
            }
        });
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

    @Override
    public void onClose(Channel<Q> channel, @Nullable Throwable cause) {
        if (!ready.isDone()) {
            ready.fail(cause != null ? cause : new EOFException(channel + " closed before it was ready"));
        }
    }

    private Session<Q, R> session() {
        return requireNonNull(session);
    }
}
