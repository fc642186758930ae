package io.gyre.client;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Pipeline;
import io.gyre.loop.LoopFuture;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a {@link Client.Builder} was told about each connection. */
record Protocol<Q, R>(
        Consumer<? super Bootstrap> bootstrap,
        Function<Pipeline<Buffer, Buffer>, Pipeline<R, Q>> layers,
        Supplier<Matcher<Q, R>> matchers,
        @Nullable Function<? super Session<Q, R>, ? extends LoopFuture<?>> greeting,
        Predicate<? super R> isPush,
        BiConsumer<? super Session<Q, R>, ? super R> pushListener,
        Duration timeout,
        int maxInFlight,
        PoolSettings pool) {}
