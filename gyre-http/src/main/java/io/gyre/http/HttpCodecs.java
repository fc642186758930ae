package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.channel.Codec;
import io.gyre.channel.Decoder;
import io.gyre.channel.Encoder;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * HTTP/1.1 as a layer of a pipeline, for proxies and others that want the parts of messages. A codec frames and checks
 * messages, and leaves keep-alive, timeouts and all else to its handler. Any thread may call these methods.
 *
 * <p>A head whose body is {@linkplain Body#inParts in parts} is followed by any number of {@link Content.Data} and one
 * {@link Content.End}. Decoded heads are like that even if they have no body, except for informational responses and
 * those that open a tunnel, which stand alone. A head that is written may also have a body of bytes, and is then
 * complete. Bad input is a {@link BadMessageException}.
 *
 * <p>A response's framing depends on its request, so a codec serves one connection: make one in each initializer.
 */
public final class HttpCodecs {
    private HttpCodecs() {}

    /**
     * {@return a codec that decodes requests and encodes responses} Behind a request with {@code Upgrade}, it decodes
     * nothing until that has been answered, and behind a CONNECT or a 101 nothing at all, so those bytes are left for
     * {@link io.gyre.channel.Channel#upgrade}. A handler that declines an upgrade in a later callback then calls {@link
     * io.gyre.channel.Channel#retryInput}.
     */
    public static Codec<RequestPart, ResponsePart> newServerCodec(HttpLimits limits) {
        ServerCodec codec = new ServerCodec(requireNonNull(limits, "limits"));
        return forOneConnection(codec, codec);
    }

    /**
     * {@return a codec that encodes requests and decodes responses} It decodes nothing behind a 101, or a 2xx to a
     * CONNECT, so those bytes are left for {@link io.gyre.channel.Channel#upgrade}. A request with no {@code Host} gets
     * that of its target.
     */
    public static Codec<ResponsePart, RequestPart> newClientCodec(HttpLimits limits) {
        ClientCodec codec = new ClientCodec(requireNonNull(limits, "limits"));
        return forOneConnection(codec, codec);
    }

    private static <I, O> Codec<I, O> forOneConnection(Decoder<I> decoder, Encoder<O> encoder) {
        AtomicBoolean used = new AtomicBoolean();
        return Codec.of(
                () -> {
                    if (used.getAndSet(true)) {
                        throw new IllegalStateException("an HTTP codec serves one connection; make one for each");
                    }
                    return decoder;
                },
                encoder);
    }
}
