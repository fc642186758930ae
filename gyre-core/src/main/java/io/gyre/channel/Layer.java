package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Something that can be added to a {@link Pipeline}: a {@link Codec}, half of one, or a full {@link Stage}. The type
 * parameters follow a request in and its reply out. Any thread may make one, and the code that it is given runs on the
 * channel's loop.
 *
 * @param <R> what it receives from the socket's side
 * @param <I> what it passes towards the handler
 * @param <O> what is written to it from the handler's side
 * @param <S> what it sends towards the socket
 */
public sealed interface Layer<R, I, O, S> permits Codec, HalfCodec, Stage {
    /** {@return a layer that decodes the input, with a new decoder for each connection, and leaves writes alone} */
    static <I, O> Layer<Buffer, I, O, O> decoding(Supplier<? extends Decoder<I>> decoders) {
        return new HalfCodec<>(requireNonNull(decoders, "decoders"), null);
    }

    /** {@return a layer that encodes what is written, and leaves the input alone} */
    static <I, O> Layer<I, I, O, Buffer> encoding(Encoder<O> encoder) {
        return new HalfCodec<>(null, requireNonNull(encoder, "encoder"));
    }

    /** {@return a layer that converts each message, one function for each direction} */
    static <R, I, O, S> Layer<R, I, O, S> mapping(
            Function<? super R, ? extends I> inbound, Function<? super O, ? extends S> outbound) {
        requireNonNull(inbound, "inbound");
        requireNonNull(outbound, "outbound");
        return new Stage<R, I, O, S>() {
            @Override
            public void onMessage(StageContext<I, S> context, R message) {
                context.deliver(inbound.apply(message));
            }

            @Override
            public void onWrite(StageContext<I, S> context, O message) {
                context.write(outbound.apply(message));
            }

            @Override
            public boolean canMove(StageContext<I, S> context) {
                return true;
            }
        };
    }
}
