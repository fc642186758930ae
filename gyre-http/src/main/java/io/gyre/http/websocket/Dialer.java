package io.gyre.http.websocket;

import static java.util.Objects.requireNonNull;

import io.gyre.channel.Channel;
import io.gyre.channel.Initializer;
import io.gyre.http.HttpClient;
import io.gyre.http.Request;
import io.gyre.http.Upgrade;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a {@link ClientHandshake} on an HTTP client. */
final class Dialer {
    /** The HTTP client and the request check the parts. */
    private static final Pattern URL = Pattern.compile("(?i)ws(?<rest>s?://[^/?#@]+)(?<target>[/?][^#]*)?");

    private Dialer() {}

    static <W> LoopFuture<Channel<W>> connect(
            EventLoopGroup group,
            String url,
            WebSocketSettings settings,
            Initializer<Message, Message, W> initializer) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            // The text is left out, since it may hold a password.
            throw new IllegalArgumentException("a WebSocket's URL is ws:// or wss://, with no user and no fragment");
        }
        String target = parts.group("target") == null ? "" : parts.group("target");
        Request request = Request.get(target.startsWith("/") ? target : "/" + target);
        HttpClient client = HttpClient.of(group, "http" + parts.group("rest"));
        return connect(client, request, settings, initializer)
                .addListener(_ -> client.shutdownGracefully(Duration.ZERO));
    }

    static <W> LoopFuture<Channel<W>> connect(
            HttpClient client,
            Request request,
            WebSocketSettings settings,
            Initializer<Message, Message, W> initializer) {
        var handshake = new ClientHandshake(settings);
        LoopFuture<Upgrade<W>> answered = client.upgrade(
                handshake.complete(request),
                (head, pipeline) -> handshake.check(head).under(initializer).build(pipeline));
        return answered.flatMap(Dialer::channelOf).addListener(connected -> {
            if (!connected.isSuccess() && !answered.cancel(false) && answered.isSuccess()) {
                // The server has refused, or the caller has given up just as it answered.
                release(answered.resultNow());
            }
        });
    }

    private static <W> LoopFuture<Channel<W>> channelOf(Upgrade<W> upgrade) {
        Promise<Channel<W>> outcome =
                requireNonNull(EventLoop.current(), "the loop has ended").newPromise();
        Channel<W> channel = upgrade.channel();
        if (channel != null) {
            outcome.succeed(channel);
        } else {
            outcome.fail(new UpgradeRefusedException(upgrade.response()));
        }
        return outcome;
    }

    private static void release(Upgrade<?> upgrade) {
        Channel<?> channel = upgrade.channel();
        if (channel != null) {
            channel.abort();
        } else {
            upgrade.response().body().discard();
        }
    }
}
