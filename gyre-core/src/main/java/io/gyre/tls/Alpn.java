package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Initializer;
import io.gyre.channel.Pipeline;
import io.gyre.channel.Position;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline for each application protocol, of which the handshake picks one. Give {@link #protocols()} to the server's
 * or client's builder, and end the pipeline with {@link #choose}. It is immutable, and any thread may use it.
 */
public final class Alpn {
    private final Map<String, Initializer<Buffer, Buffer, ?>> pipelines;
    private final @Nullable Initializer<Buffer, Buffer, ?> fallback;

    private Alpn(
            Map<String, Initializer<Buffer, Buffer, ?>> pipelines, @Nullable Initializer<Buffer, Buffer, ?> fallback) {
        this.pipelines = pipelines;
        this.fallback = fallback;
    }

    /** {@return a choice that starts with the most preferred protocol} */
    public static <W> Alpn of(String protocol, Initializer<Buffer, Buffer, W> pipeline) {
        return new Alpn(Map.of(), null).or(protocol, pipeline);
    }

    /** {@return this choice with one more protocol, less preferred than those before} */
    public <W> Alpn or(String protocol, Initializer<Buffer, Buffer, W> pipeline) {
        var more = new LinkedHashMap<>(pipelines);
        if (more.put(requireNonNull(protocol, "protocol"), requireNonNull(pipeline, "pipeline")) != null) {
            throw new IllegalArgumentException("there is already a pipeline for " + protocol);
        }
        return new Alpn(more, fallback);
    }

    /**
     * {@return this choice with a pipeline for when none of its protocols is agreed} Without one, the channel closes.
     */
    public <W> Alpn otherwise(Initializer<Buffer, Buffer, W> pipeline) {
        return new Alpn(pipelines, requireNonNull(pipeline, "pipeline"));
    }

    /** {@return the protocols, the most preferred first} */
    public List<String> protocols() {
        return List.copyOf(pipelines.keySet());
    }

    /**
     * Ends a pipeline that has a TLS stage. After the handshake it is upgraded to the chosen one, whose handler gets
     * its own typed channel in {@link Handler#onOpen}. The channel returned here then takes no writes, but can still
     * close.
     */
    public Channel<Buffer> choose(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.handle(new ProtocolSwitch(pipeline.position()));
    }

    private final class ProtocolSwitch implements Handler<Buffer, Buffer> {
        private final Position<Buffer, Buffer> position;

        ProtocolSwitch(Position<Buffer, Buffer> position) {
            this.position = position;
        }

        @Override
        public void onOpen(Channel<Buffer> channel) {
            var handshake = Tls.handshake(channel);
            if (handshake.isSuccess()) {
                upgrade(channel, handshake.resultNow());
            }
        }

        @Override
        public void onEvent(Channel<Buffer> channel, Object event) {
            if (event instanceof TlsSession session && session.equals(Tls.session(channel))) {
                upgrade(channel, session);
            }
        }

        @Override
        public void onMessage(Channel<Buffer> channel, Buffer message) {
            // Left for the chosen pipeline.
        }

        private void upgrade(Channel<Buffer> channel, TlsSession session) {
            String agreed = session.applicationProtocol();
            var chosen = agreed == null ? fallback : pipelines.getOrDefault(agreed, fallback);
            if (chosen == null) {
                var _ = channel.close(new SSLHandshakeException("the peer agreed to none of " + protocols()));
            } else if (channel.isOpen()) {
                position.upgrade(chosen);
            }
        }
    }
}
