package io.gyre.client;

import static java.util.Objects.requireNonNull;

import io.gyre.channel.Channel;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.tls.Tls;
import java.io.EOFException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A new connection that may be given work, and its channel. */
record Ready<C>(C connection, Channel<?> channel) {
    /**
     * Returns the future of a connection that has connected, been greeted and finished any TLS handshake. If it fails
     * or is cancelled, at whatever step, nothing is left open.
     */
    static <O, C> LoopFuture<Ready<C>> after(
            EventLoop loop,
            LoopFuture<Channel<O>> connecting,
            Function<? super Channel<O>, ? extends LoopFuture<C>> greeting) {
        Promise<Ready<C>> ready = loop.newPromise();
        then(connecting, ready, () -> greet(connecting.resultNow(), greeting, ready));
        return ready.addListener(outcome -> {
            Throwable cause = outcome.cause();
            if (cause != null) {
                connecting.cancel(false);
                connecting.addListener(_ -> {
                    if (connecting.isSuccess()) {
                        connecting.resultNow().abort(cause);
                    }
                });
            }
        });
    }

    private static <O, C> void greet(
            Channel<O> channel,
            Function<? super Channel<O>, ? extends LoopFuture<C>> greeting,
            Promise<Ready<C>> ready) {
        // A pool lends by loop, and a borrower on that loop counts on sharing its thread with the channel.
        channel.stayUntil(channel.<@Nullable Void>newPromise());
        LoopFuture<C> greeted = requireNonNull(greeting.apply(channel), "the greeting's future");
        // The handshake is looked for after the greeting, which may be what starts TLS.
        then(greeted, ready, () -> {
            var result = new Ready<>(requireNonNull(greeted.resultNow(), "the greeting's result"), channel);
            then(handshakeOr(greeted, channel), ready, () -> ready.succeed(result));
        });
        channel.closeFuture().addListener(closed -> {
            if (!ready.isDone()) {
                Throwable cause = closed.cause();
                ready.fail(cause != null ? cause : new EOFException(channel + " closed before it was ready"));
            }
        });
    }

    private static LoopFuture<?> handshakeOr(LoopFuture<?> otherwise, Channel<?> channel) {
        try {
            return Tls.handshake(channel);
        } catch (IllegalStateException noTlsStage) {
            return otherwise;
        }
    }

    private static void then(LoopFuture<?> step, Promise<?> ready, Runnable next) {
        step.addListener(outcome -> {
            Throwable cause = outcome.cause();
            if (cause != null) {
                ready.fail(cause);
            } else if (!ready.isDone()) {
                try {
                    next.run();
                } catch (Throwable error) {
                    ready.fail(error);
                }
            }
        });
    }
}
