package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import java.util.function.Supplier;

/**
 * A decoder and an encoder, as one layer between bytes and messages. It is immutable, so any thread may use it and any
 * number of connections may share it.
 *
 * @param <I> what it decodes
 * @param <O> what it encodes
 */
public final class Codec<I, O> implements Layer<Buffer, I, O, Buffer> {
    private final Supplier<? extends Decoder<I>> decoders;
    private final Encoder<O> encoder;

    private Codec(Supplier<? extends Decoder<I>> decoders, Encoder<O> encoder) {
        this.decoders = requireNonNull(decoders, "decoders");
        this.encoder = requireNonNull(encoder, "encoder");
    }

    /** {@return a codec} Each connection gets a decoder of its own, which may keep state; they share the encoder. */
    public static <I, O> Codec<I, O> of(Supplier<? extends Decoder<I>> decoders, Encoder<O> encoder) {
        return new Codec<>(decoders, encoder);
    }

    /** {@return a decoder for one stream} */
    public Decoder<I> newDecoder() {
        return decoders.get();
    }

    /** {@return the encoder} */
    public Encoder<O> encoder() {
        return encoder;
    }
}
