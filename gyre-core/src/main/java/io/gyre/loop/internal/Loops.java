package io.gyre.loop.internal;

import io.gyre.driver.Network;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.Resolver;
import io.gyre.transport.internal.Networks;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The ways to build and use a group that are not part of the public API. */
public final class Loops {
    /** What the public classes let this package see. */
    public interface Access {
        LoopCore core(EventLoop loop);

        Settings settings(EventLoopGroup.Builder builder);

        Promise<@Nullable Void> newPromise(LoopCore core);

        <T extends @Nullable Object> Promise<T> newPromise(LoopCore core, Movable followed);

        EventLoop nextUnparked(EventLoopGroup group);

        void removeListener(Promise<?> promise, Consumer<?> listener);

        <T> LoopFuture<T> offLoop(EventLoop loop, BlockingCalls queue, Callable<T> call);
    }

    // Set as EventLoopGroup is initialised, which comes before there is any builder or loop to ask about.
    private static @Nullable Access access;

    private Loops() {}

    public static void install(Access granted) {
        access = granted;
    }

    static Access access() {
        return Objects.requireNonNull(access);
    }

    /**
     * Like {@link EventLoop#compute}, for work that may also wait for long, and so must not hold one of a few threads.
     */
    public static <T> LoopFuture<T> computeOrWait(EventLoop loop, Callable<T> call) {
        return access().offLoop(loop, LoopCore.of(loop).group().computeThreads().callsThatMayWait(), call);
    }

    /** Takes a listener back, so that completing the promise queues no task for it. */
    public static void removeListener(Promise<?> promise, Consumer<?> listener) {
        access().removeListener(promise, listener);
    }

    /** Has each loop's whole run go through a wrapper. */
    public static EventLoopGroup.Builder wrapRuns(EventLoopGroup.Builder builder, RunWrapper wrapper) {
        access().settings(builder).wrapper = wrapper;
        return builder;
    }

    /**
     * Builds a group that has no threads and no watchdog, and never reads the real clock. Of the builder's settings,
     * those about threads and waiting have no effect, and a resolver of its own is kept.
     */
    public static EventLoopGroup simulated(
            EventLoopGroup.Builder builder, Network network, Resolver resolver, Simulator simulator) {
        Settings settings = access().settings(builder);
        Resolver own = settings.resolver;
        var transport = settings.transport;
        settings.simulator = simulator;
        settings.transport = Networks.transport(network);
        settings.resolver = own == null ? resolver : own;
        try {
            return builder.build();
        } finally {
            settings.simulator = null;
            settings.transport = transport;
            settings.resolver = own;
        }
    }
}
