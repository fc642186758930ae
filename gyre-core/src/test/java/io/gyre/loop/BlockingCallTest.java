package io.gyre.loop;

import static io.gyre.loop.Conditions.await;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockingCallTest {
    private final List<Object> seen = new ArrayList<>();

    @Test
    void runsOnAVirtualThreadWhileTheLoopGoesOn() throws Exception {
        try (var group = new FakeNetwork().builder().build()) {
            EventLoop loop = group.next();
            var heartbeat = new CountDownLatch(1);
            LoopFuture<Boolean> call = loop.blocking(() -> {
                heartbeat.await();
                return Thread.currentThread().isVirtual();
            });
            var deliveredOn = new CompletableFuture<EventLoop>();
            call.addListener(_ -> deliveredOn.complete(EventLoop.current()));
            loop.execute(heartbeat::countDown);

            assertThat(call.sync()).isTrue();
            assertThat(deliveredOn.get()).isSameAs(loop);
        }
    }

    @Test
    void aGroupsLoopsShareOneBoundAndWaitingCallsKeepTheirOrder() {
        var sim = new Stepper(builder -> builder.threads(2).maxBlockingCalls(2));
        List<LoopFuture<Boolean>> calls = new ArrayList<>();
        for (String name : List.of("a", "b", "c", "cancelled", "e")) {
            calls.add(sim.group.next().blocking(() -> seen.add(name)));
        }
        calls.get(3).cancel(false);
        sim.settle();
        while (!sim.blockingCalls.isEmpty()) {
            assertThat(sim.blockingCalls).hasSizeLessThanOrEqualTo(2);
            sim.blockingCalls.remove().run();
        }

        assertThat(seen).containsExactly("a", "b", "c", "e");
        sim.group.shutdownGracefully();
        sim.settle();
        assertThat(sim.group.isTerminated()).isTrue();
    }

    @Test
    void aGracefulShutdownWaitsForACallAndForOneThatItsListenerMakes() {
        var sim = new Stepper();
        sim.loop.blocking(() -> seen.add("first")).addListener(_ -> sim.loop.blocking(() -> seen.add("second")));
        sim.group.shutdownGracefully();
        for (int i = 0; i < 2; i++) {
            sim.advance(ofSeconds(5));
            assertThat(sim.group.isTerminated()).isFalse();
            sim.blockingCalls.remove().run();
        }
        sim.settle();

        assertThat(sim.group.isTerminated()).isTrue();
        assertThat(seen).containsExactly("first", "second");
        assertThat(sim.loop.blocking(() -> "").cause()).isInstanceOf(RejectedExecutionException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cancel", "timeout", "shutdown"})
    void aRunningCallIsInterruptedWhenItIsCalledOff(String how) {
        try (var group = new FakeNetwork().builder().build()) {
            var running = new CountDownLatch(1);
            var interrupted = new CountDownLatch(1);
            LoopFuture<String> call = group.next().blocking(() -> {
                running.countDown();
                try {
                    new CountDownLatch(1).await();
                } catch (InterruptedException e) {
                    interrupted.countDown();
                }
                return "too late";
            });
            await(running);
            switch (how) {
                case "cancel" -> call.cancel(true);
                case "timeout" -> call.orTimeout(ZERO);
                default -> group.shutdownGracefully(ZERO, ZERO);
            }

            await(interrupted);
            assertThat(call.cause()).isNotNull();
        }
    }

    @Test
    void aGracefulShutdownDoesNotWaitForACancelledCallThatIgnoresItsInterrupt() throws Exception {
        var release = new CompletableFuture<String>();
        try (var group = new FakeNetwork().builder().build()) {
            var running = new CountDownLatch(1);
            LoopFuture<String> call = group.next().blocking(() -> {
                running.countDown();
                return release.join();
            });
            await(running);
            call.cancel(true);
            group.shutdownGracefully(ZERO, Duration.ofHours(1));
            try {
                assertThat(group.awaitTermination(20, TimeUnit.SECONDS)).isTrue();
            } finally {
                release.complete("too late");
            }
        }
    }

    @Test
    void failuresOfTheCallAndOfTheExecutorReachTheFuture() {
        var refusal = new RejectedExecutionException("full");
        var network = new FakeNetwork();
        try (var group = network.builder().build();
                var refusing = network.builder()
                        .maxBlockingCalls(1)
                        .blockingExecutor(_ -> {
                            throw refusal;
                        })
                        .build()) {
            LoopFuture<String> call = group.next().blocking(() -> {
                throw new IOException("disk");
            });

            assertThatThrownBy(call::sync).hasMessage("disk");
            assertThat(refusing.next().blocking(() -> "").cause()).isSameAs(refusal);
            assertThat(refusing.next().blocking(() -> "").cause()).isSameAs(refusal);
        }
    }

    @Test
    void aLiteralNeedsNoResolver() {
        EventLoop loop = new Stepper().loop;
        for (String literal : List.of("127.0.0.1", "::1", "[::1]")) {
            assertThat(loop.resolve(literal).resultNow()).containsExactly(InetAddress.ofLiteral(literal));
        }
    }

    @Test
    void theDefaultResolverRunsAsABlockingCall() throws Exception {
        var threads = new CompletableFuture<Runnable>();
        try (var group =
                new FakeNetwork().builder().blockingExecutor(threads::complete).build()) {
            // The JDK answers the empty name with the loopback address, and asks no name server.
            LoopFuture<List<InetAddress>> lookup = group.next().resolve("");
            assertThat(lookup.isDone()).isFalse();
            threads.get().run();

            assertThat(lookup.sync()).containsExactly(InetAddress.getLoopbackAddress());
        }
    }

    @Test
    void aResolverIsAskedOnTheLoopAndItsAnswersAreChecked() throws Exception {
        List<InetAddress> found = List.of(InetAddress.getLoopbackAddress());
        var sim = new Stepper(builder -> builder.resolver(host -> {
            seen.add(EventLoop.current() != null);
            return switch (host) {
                case "known" -> CompletableFuture.completedFuture(found);
                case "empty" -> CompletableFuture.completedFuture(List.of());
                case "failing" ->
                    CompletableFuture.<List<InetAddress>>failedFuture(new UnknownHostException(host))
                            .thenApply(list -> list);
                default -> throw new IllegalArgumentException(host);
            };
        }));

        assertThat(sim.loop.resolve("known").sync()).isEqualTo(found);
        assertThatThrownBy(sim.loop.resolve("empty")::sync).isInstanceOf(UnknownHostException.class);
        assertThatThrownBy(sim.loop.resolve("failing")::sync).isInstanceOf(UnknownHostException.class);
        assertThatThrownBy(sim.loop.resolve("throwing")::sync).isInstanceOf(IllegalArgumentException.class);
        assertThat(seen).hasSize(4).containsOnly(true);
    }

    @Test
    void aLookupThatIsNeverAnsweredEndsWithTheLoopAndDoesNotDelayIt() {
        var sim = new Stepper(builder -> builder.resolver(_ -> new CompletableFuture<>()));
        LoopFuture<List<InetAddress>> lookup = sim.loop.resolve("silent");
        sim.group.shutdownGracefully();
        sim.settle();

        assertThat(lookup.cause()).hasMessageContaining("shut down");
    }
}
