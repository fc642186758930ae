package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Initializer;
import io.gyre.loop.LoopFuture;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;

/**
 * What a {@link HttpService} answers with: a {@link Response}, a way to get one, or a switch of protocol. A future that
 * fails or a call that throws counts as if the service had thrown. Any thread may use it.
 */
public sealed interface Reply permits Response, Replies.Later, Replies.Staged, Replies.Blocking, Replies.Upgrade {
    /**
     * {@return a reply that a future of any loop will give} The server never cancels the future, since other requests
     * may share it; see {@link Exchange#whenGone()}.
     */
    static Reply later(LoopFuture<? extends Reply> reply) {
        return new Replies.Later(requireNonNull(reply, "reply"));
    }

    /** {@return a reply that a stage will give, on any thread} */
    static Reply later(CompletionStage<? extends Reply> reply) {
        return new Replies.Staged(requireNonNull(reply, "reply"));
    }

    /**
     * {@return a reply from code that may block, which runs as {@link io.gyre.loop.EventLoop#blocking} runs a call} If
     * the connection closes while the call waits for a thread, it never runs.
     */
    static Reply blocking(Callable<? extends Reply> reply) {
        return new Replies.Blocking(requireNonNull(reply, "reply"));
    }

    /**
     * {@return a reply that sends a head and then gives the connection to another protocol} The new pipeline keeps byte
     * filters such as TLS, and starts with any bytes that came behind the request. If the connection closes first, the
     * initializer is never called.
     *
     * @param response 101 with an {@code Upgrade} header, for a request that has one too, or 2xx for a CONNECT; {@code
     *     Connection: Upgrade} is added to a 101 that lacks it
     * @throws IllegalArgumentException if the response is neither, or has a body
     */
    static <W> Reply upgrade(Response response, Initializer<Buffer, Buffer, W> initializer) {
        boolean switches = response.status() == 101 && response.headers().has(Field.UPGRADE);
        if (!(switches || Status.isSuccess(response.status()))
                || response.body().length() != 0) {
            throw new IllegalArgumentException(
                    "an upgrade needs a 101 with an Upgrade header, or a 2xx, and no body; it was given " + response);
        }
        Response head = switches && !response.headers().hasConnectionOption("upgrade")
                ? response.withHeader("Connection", "Upgrade")
                : response;
        return new Replies.Upgrade(head, requireNonNull(initializer, "initializer"));
    }
}
