package io.gyre.loop;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.BindException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PromiseTest {
    private final Stepper sim = new Stepper();
    private final Promise<String> promise = sim.loop.newPromise();
    private final List<Object> seen = new ArrayList<>();

    @Test
    void completesOnce() throws Exception {
        assertThatThrownBy(promise::resultNow).isInstanceOf(IllegalStateException.class);
        assertThat(promise.succeed("first")).isTrue();

        assertThat(promise.succeed("second") || promise.fail(new Error()) || promise.cancel(true))
                .isFalse();
        assertThat(promise.sync()).isEqualTo("first");
        assertThat(promise.cause()).isNull();
        assertThat(promise.state()).isEqualTo(Future.State.SUCCESS);
    }

    @Test
    void syncThrowsTheCauseItselfWhereItCan() {
        for (Throwable cause : List.of(new BindException(), new IllegalStateException(), new InternalError())) {
            assertThatThrownBy(failed(cause)::sync).isSameAs(cause);
            assertThatThrownBy(failed(cause)::get).isInstanceOf(ExecutionException.class);
        }
        assertThatThrownBy(failed(new TimeoutException())::sync)
                .isInstanceOf(CompletionException.class)
                .hasCauseInstanceOf(TimeoutException.class);
        promise.cancel(false);
        assertThatThrownBy(promise::sync).isInstanceOf(CancellationException.class);
        assertThatThrownBy(promise::get).isInstanceOf(CancellationException.class);
    }

    private LoopFuture<String> failed(Throwable cause) {
        Promise<String> failed = sim.loop.newPromise();
        failed.fail(cause);
        return failed;
    }

    @Test
    void listenersRunInOrderOnTheLoopAndNeverInsideTheCall() {
        sim.onLoop(() -> {
            promise.addListener(done -> {
                seen.add("a " + sim.loop.inEventLoop());
                done.addListener(_ -> seen.add("d"));
            });
            promise.addListener(_ -> seen.add("b"));
            promise.succeed("");
            promise.addListener(_ -> seen.add("c"));
            seen.add("returned");
        });

        assertThat(seen).containsExactly("returned", "a true", "b", "c", "d");
    }

    @Test
    void aListenerThatThrowsIsReportedAndTheRestRun() {
        try (var log = new LogCapture()) {
            promise.addListener(_ -> {
                throw new AssertionError("boom");
            });
            promise.addListener(_ -> seen.add("next"));
            promise.succeed("");
            sim.settle();

            assertThat(seen).containsExactly("next");
            assertThat(log.messages()).containsExactly("gyre-0: a listener threw");
        }
    }

    @Test
    void onceTheLoopHasEndedListenersRunInPlace() {
        sim.group.close();
        promise.addListener(done -> seen.add(done.cause()));
        var cause = new IllegalStateException();
        promise.fail(cause);
        promise.addListener(_ -> seen.add("late"));

        assertThat(seen).containsExactly(cause, "late");
    }

    @Test
    void aPromiseCompletedInTheLoopsLastWorkIsNotReentered() {
        var member = new FakeMember(sim.core);
        member.onAbort = () -> {
            promise.succeed("");
            seen.add("returned");
        };
        promise.addListener(_ -> seen.add(sim.loop.inEventLoop()));
        sim.onLoop(member::join);
        sim.core.kill(new IllegalStateException());

        assertThat(seen).containsExactly("returned", true);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLongChainDoesNotOverflowTheStack(boolean loopHasEnded) {
        if (loopHasEnded) {
            sim.group.close();
        }
        List<Promise<String>> chain =
                Stream.generate(sim.loop::<String>newPromise).limit(100_000).toList();
        for (int i = 1; i < chain.size(); i++) {
            Promise<String> next = chain.get(i);
            chain.get(i - 1).addListener(done -> next.succeed(done.resultNow()));
        }
        chain.getFirst().succeed("through");
        sim.settle();

        assertThat(chain.getLast().resultNow()).isEqualTo("through");
    }

    @Test
    void everyWayOfWaitingThrowsOnAnyLoop() {
        var other = new Stepper();
        List<Callable<String>> tasks = List.of(() -> "");
        List<ThrowingCallable> waits = List.of(
                promise::sync,
                promise::get,
                () -> promise.get(1, SECONDS),
                promise.toCompletableFuture()::join,
                promise.toCompletableFuture().thenApply(String::length)::get,
                sim.loop.schedule(() -> {}, ofSeconds(1))::get,
                () -> sim.group.awaitTermination(1, SECONDS),
                () -> sim.group.invokeAll(tasks),
                () -> sim.loop.invokeAny(tasks));
        other.onLoop(() -> waits.forEach(wait -> assertThatThrownBy(wait)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("cannot wait on the event loop gyre-0")));
    }

    @Test
    void aTimedWaitTakesVirtualTime() {
        long start = sim.now;
        assertThatThrownBy(() -> promise.get(3600, SECONDS)).isInstanceOf(TimeoutException.class);
        assertThatThrownBy(() -> promise.toCompletableFuture().get(3600, SECONDS))
                .isInstanceOf(TimeoutException.class);
        assertThat(sim.now - start).isEqualTo(ofHours(2).toNanos());
    }

    @Test
    void aTimeoutFailsTheFutureAndCallsOffItsSource() {
        LoopFuture<String> limited = promise.orTimeout(ofSeconds(2));
        sim.advance(ofSeconds(2).minusNanos(1));
        assertThat(limited.isDone()).isFalse();

        sim.advance(ofSeconds(1));
        assertThat(limited.cause()).isInstanceOf(TimeoutException.class).isSameAs(promise.cause());
    }

    @Test
    void aTimeoutLeavesASharedFutureAlone() {
        LoopFuture<String> limited = promise.uncancellable().orTimeout(ofSeconds(2));
        sim.advance(ofSeconds(2));

        assertThat(limited.cause()).isInstanceOf(TimeoutException.class);
        assertThat(promise.isDone()).isFalse();
    }

    @Test
    void aResultInTimePassesThroughAndDisarmsTheTimeout() throws Exception {
        LoopFuture<String> limited = promise.orTimeout(ofSeconds(2));
        sim.loop.schedule(() -> promise.succeed("in time"), 1, SECONDS);

        assertThat(limited.sync()).isEqualTo("in time");
        sim.settle();
        assertThat(sim.loop.stats().pendingTimers()).isZero();
    }

    @Test
    void cancellingADerivedFutureCancelsItsSource() {
        Promise<String> second = sim.loop.newPromise();
        promise.orTimeout(ofSeconds(2)).cancel(false);
        second.toCompletableFuture().cancel(false);
        sim.settle();

        assertThat(promise.isCancelled() && second.isCancelled()).isTrue();
    }

    @Test
    void joinsTheJdksFutures() {
        CompletableFuture<Integer> length = promise.toCompletableFuture().thenApply(String::length);
        sim.loop.execute(() -> promise.succeed("four"));

        assertThat(length.join()).isEqualTo(4);
        assertThat(failed(new BindException()).toCompletableFuture().exceptionNow())
                .isInstanceOf(BindException.class);
    }
}
