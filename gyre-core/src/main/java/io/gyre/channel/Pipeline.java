package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.EventLoop;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Builds a connection's pipeline from the socket outwards, tracking the types so that a mismatch does not compile. Use
 * it inside its {@link Initializer}, on the loop, and each step once.
 *
 * @param <I> what arrives at this point
 * @param <O> what can be written from this point
 */
public final class Pipeline<I, O> {
    private final PipelineRunner runner;
    private final Assembly assembly;
    private final @Nullable Node last;

    Pipeline(PipelineRunner runner, Assembly assembly, @Nullable Node last) {
        this.runner = runner;
        this.assembly = assembly;
        this.last = last;
    }

    /** {@return the pipeline with one more layer} */
    public <I2, O2> Pipeline<I2, O2> add(Layer<I, I2, O2, O> layer) {
        Node node = switch (requireNonNull(layer, "layer")) {
            case Codec<?, ?> codec -> new CodecNode(runner, codec.newDecoder(), codec.encoder());
            case HalfCodec<?, ?, ?, ?> half ->
                new CodecNode(
                        runner, half.decoders() == null ? null : half.decoders().get(), half.encoder());
            case Stage<?, ?, ?, ?> stage -> new StageNode(runner, stage);
        };
        assembly.append(last, node);
        return new Pipeline<>(runner, assembly, node);
    }

    /** Ends the pipeline, and returns its channel. */
    public Channel<O> handle(Handler<? super I, O> handler) {
        HandlerNode end = new HandlerNode(runner, requireNonNull(handler, "handler"));
        assembly.finish(last, end);
        @SuppressWarnings("unchecked") // The builder's types say what the nodes below accept.
        Channel<O> channel = (Channel<O>) end.channel();
        return channel;
    }

    /** {@return this point of the pipeline, for editing it later} */
    public Position<I, O> position() {
        return new Position<>(runner, last);
    }

    /** {@return the connection's loop} */
    public EventLoop loop() {
        return runner.loop();
    }

    /** {@return the peer's address} */
    public SocketAddress remoteAddress() {
        return runner.remoteAddress();
    }
}
