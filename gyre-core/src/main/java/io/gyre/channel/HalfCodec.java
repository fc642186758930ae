package io.gyre.channel;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A decoder or an encoder on its own. {@link Layer}'s factories vouch for its types. */
record HalfCodec<R, I, O, S>(
        @Nullable Supplier<? extends Decoder<?>> decoders,
        @Nullable Encoder<?> encoder) implements Layer<R, I, O, S> {}
