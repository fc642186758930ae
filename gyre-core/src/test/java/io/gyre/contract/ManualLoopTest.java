package io.gyre.contract;

import static io.gyre.contract.Rig.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.ManualLoop;
import io.gyre.loop.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

class ManualLoopTest {
    private static final Duration LONG = Duration.ofHours(1);

    private static ManualLoop build(Rig rig) {
        return EventLoopGroup.builder().transport(rig.transport()).buildManual();
    }

    private static void stepUntil(ManualLoop manual, BooleanSupplier done) {
        while (!done.getAsBoolean()) {
            assertThat(manual.step(LONG)).isTrue();
        }
    }

    /** Runs an action on another thread once the owner is about to wait in its next step. */
    private static void duringNextWait(ManualLoop manual, Runnable action) {
        manual.loop().execute(() -> {
            var _ = inBackground(Executors.callable(action));
        });
    }

    @OnEachTransport
    void handlersRunOnTheOwnerAndTheirRepliesLeaveWithinTheStep(Rig rig) throws Exception {
        List<Thread> threads = new ArrayList<>();
        Peer peer;
        try (ManualLoop manual = build(rig)) {
            Server server = new ServerBootstrap()
                    .group(manual.group())
                    .childPipeline(p -> p.add(Codecs.lines()).handle((channel, line) -> {
                        threads.add(Thread.currentThread());
                        channel.write(line);
                    }))
                    .bind(Rig.HOST, 0)
                    .sync();
            peer = rig.connect(server);
            peer.send("hello\n");
            stepUntil(manual, () -> !threads.isEmpty());
            peer.expect("hello\n");
            assertThat(threads).containsExactly(Thread.currentThread());
            peer.endOutput();
        }
        peer.expectEnd();
    }

    @OnEachTransport
    void nothingRunsBetweenStepsAndAWaitEndsAtItsBoundOrAtATimer(Rig rig) {
        try (ManualLoop manual = build(rig)) {
            List<String> ran = new ArrayList<>();
            manual.loop()
                    .execute(() -> ran.add("task on the loop: " + manual.loop().inEventLoop()));
            assertThat(ran).isEmpty();
            assertThat(manual.loop().inEventLoop()).isFalse();
            manual.step(Duration.ZERO);
            assertThat(ran).containsExactly("task on the loop: true");

            var later = manual.loop().schedule(() -> ran.add("later"), LONG);
            assertThat(manual.step(Duration.ofMillis(2))).isTrue();
            var soon = manual.loop().schedule(() -> ran.add("soon"), Duration.ofMillis(2));
            stepUntil(manual, soon::isDone);
            assertThat(later.isDone()).isFalse();
        }
    }

    @OnEachTransport
    void anIdleStepWaitsRatherThanSpins(Rig rig) {
        try (ManualLoop manual = build(rig)) {
            var timer = manual.loop().schedule(() -> {}, Duration.ofMillis(50));
            int steps = 0;
            for (; !timer.isDone(); steps++) {
                manual.step(LONG);
            }
            assertThat(steps).isLessThan(20);
        }
    }

    @OnEachTransport
    void otherThreadsEndTheWait(Rig rig) throws Exception {
        try (ManualLoop manual = build(rig)) {
            manual.wakeUp();
            assertThat(manual.step(LONG)).isTrue();

            var ran = new AtomicBoolean();
            duringNextWait(manual, () -> manual.loop().execute(() -> ran.set(true)));
            stepUntil(manual, ran::get);

            Promise<String> promise = manual.loop().newPromise();
            duringNextWait(manual, () -> promise.succeed("done"));
            assertThat(promise.sync()).isEqualTo("done");
            assertThat(manual.loop().submit(() -> 1).toCompletableFuture().join())
                    .isOne();
            assertThat(manual.loop().submit(() -> 2).toCompletableFuture().get(1, TimeUnit.HOURS))
                    .isEqualTo(2);
            assertThatThrownBy(() -> manual.loop().newPromise().get(2, TimeUnit.MILLISECONDS))
                    .isInstanceOf(TimeoutException.class);

            duringNextWait(manual, manual.group()::shutdown);
            while (manual.step(LONG)) {
                assertThat(manual.group().isTerminated()).isFalse();
            }
            assertThat(manual.group().isTerminated()).isTrue();
            assertThat(manual.step(LONG)).isFalse();
        }
    }

    @OnEachTransport
    void theOwnerKeepsItsInterrupt(Rig rig) {
        try (ManualLoop manual = build(rig)) {
            Thread.currentThread().interrupt();
            manual.step(LONG);
            assertThat(Thread.interrupted()).isTrue();

            manual.loop().execute(Thread.currentThread()::interrupt);
            manual.step(LONG);
            assertThat(Thread.interrupted()).isTrue();

            duringNextWait(manual, Thread.currentThread()::interrupt);
            assertThatThrownBy(manual.loop().newPromise()::sync).isInstanceOf(InterruptedException.class);
            manual.step(Duration.ZERO);
            assertThat(Thread.interrupted()).isFalse();
        }
    }

    @OnEachTransport
    void oneThreadDrivesTwoLoopsThatTalk(Rig rig) throws Exception {
        try (ManualLoop one = build(rig);
                ManualLoop other = build(rig)) {
            List<String> heard = new ArrayList<>();
            Server server = new ServerBootstrap()
                    .group(one.group())
                    .childPipeline(p -> p.add(Codecs.lines()).handle(Channel::write))
                    .bind(Rig.HOST, 0)
                    .sync();
            Channel<String> client = new Bootstrap()
                    .group(other.loop())
                    .<String>pipeline(p -> p.add(Codecs.lines()).handle((_, line) -> heard.add(line)))
                    .connect(server.localAddress())
                    .sync();
            client.write("ping");
            var closed = client.shutdownOutput().flatMap(_ -> client.closeFuture());
            while (!closed.isDone()) {
                one.step(Duration.ZERO);
                other.step(Duration.ofMillis(1));
            }
            assertThat(heard).containsExactly("ping");
        }
    }

    @OnEachTransport
    void onlyTheOwnerStepsAndNeverFromACallback(Rig rig) throws Exception {
        try (ManualLoop manual = build(rig)) {
            assertThatThrownBy(inBackground(() -> manual.step(LONG))::get).hasMessageContaining("that built it");
            assertThatThrownBy(inBackground(Executors.callable(manual::close))::get)
                    .hasMessageContaining("that built it");
            assertThatThrownBy(manual.loop().submit(() -> manual.step(LONG))::sync)
                    .hasMessageContaining("from a callback");
            assertThatThrownBy(() -> manual.step(Duration.ofNanos(-1))).isInstanceOf(IllegalArgumentException.class);
            assertThat(manual.loop().submit(() -> "still serving").sync()).isEqualTo("still serving");
        }
        var onVirtual = new FutureTask<>(() -> build(rig));
        Thread.startVirtualThread(onVirtual);
        assertThatThrownBy(onVirtual::get).hasMessageContaining("platform thread");
    }

    @OnEachTransport
    void theBuilderStillBuildsOrdinaryGroups(Rig rig) throws Exception {
        var builder = EventLoopGroup.builder().threads(2).transport(rig.transport());
        builder.buildManual().close();
        try (EventLoopGroup group = builder.build()) {
            assertThat(group.size()).isEqualTo(2);
            assertThat(group.submit(Thread::currentThread).sync()).isNotEqualTo(Thread.currentThread());
        }
    }
}
