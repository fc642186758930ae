package io.gyre.loop;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.net.BindException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FuturesTest {
    private static final int LONG_CHAIN = 50_000;

    private final Stepper sim = new Stepper(builder -> builder.threads(2));
    private final EventLoop otherLoop = sim.cores.getLast().loop();
    private final Promise<String> first = sim.loop.newPromise();
    private final Promise<String> second = otherLoop.newPromise();
    private final IOException failure = new BindException("taken");
    private final List<Object> seen = new ArrayList<>();

    @Test
    void everyFunctionRunsOnTheLoopOfTheFirstFuture() throws Exception {
        LoopFuture<Integer> length = first.map(this::recordLoop)
                .flatMap(_ -> second)
                .recover(IOException.class, cause -> recordLoop(cause.getMessage()))
                .map(this::recordLoop)
                .map(String::length);
        first.succeed("");
        second.fail(failure);
        assertThat(seen).isEmpty();

        assertThat(length.sync()).isEqualTo("taken".length());
        assertThat(seen).containsExactly(sim.loop, sim.loop, sim.loop);
    }

    private String recordLoop(String value) {
        seen.add(EventLoop.current());
        return value;
    }

    @Test
    void aFailureSkipsEveryStepButARecoveryOfItsType() throws Exception {
        LoopFuture<String> skipped =
                first.map(this::recordLoop).flatMap(_ -> second).recover(TimeoutException.class, _ -> recordLoop(""));
        LoopFuture<String> retried = skipped.recoverWith(IOException.class, _ -> second);
        first.fail(failure);
        second.succeed("again");

        assertThat(retried.recover(Throwable.class, _ -> recordLoop("")).sync()).isEqualTo("again");
        assertThat(skipped.cause()).isSameAs(failure);
        assertThat(seen).isEmpty();
    }

    @Test
    void aFunctionThatThrowsOrGivesNoFutureFailsTheNewOne() {
        var thrown = new AssertionError();
        LoopFuture<String> threw = first.map(_ -> {
            throw thrown;
        });
        LoopFuture<String> noFuture = first.flatMap(_ -> null);
        LoopFuture<String> nullResult = first.map(_ -> null);
        first.succeed("");
        sim.settle();

        assertThat(threw.cause()).isSameAs(thrown);
        assertThat(noFuture.cause()).hasMessageContaining("null in place of a future");
        assertThat(nullResult.resultNow()).isNull();
    }

    @Test
    void cancellingStopsTheStepInProgressAndSkipsTheRest() {
        LoopFuture<String> last = first.flatMap(_ -> second).recover(Throwable.class, _ -> recordLoop(""));
        first.succeed("");
        sim.settle();

        assertThat(last.cancel(true)).isTrue();
        assertThat(second.isCancelled() && second.wasCancelledWithInterrupt()).isTrue();
        sim.settle();
        assertThat(seen).isEmpty();
    }

    @Test
    void aCancellationDuringTheFunctionReachesTheFutureThatItReturns() {
        List<LoopFuture<String>> last = new ArrayList<>();
        last.add(first.flatMap(_ -> {
            last.getFirst().cancel(false);
            return second;
        }));
        first.succeed("");
        sim.settle();

        assertThat(second.isCancelled()).isTrue();
    }

    @Test
    void aCancelledSourceIsNotRecoveredFrom() {
        LoopFuture<String> last = first.map(this::recordLoop).recoverWith(Throwable.class, _ -> second);
        first.cancel(false);
        sim.settle();

        assertThat(last.isCancelled()).isTrue();
    }

    @Test
    void aSharedSourceOutlivesTheCancellation() {
        first.uncancellable().map(this::recordLoop).cancel(false);
        assertThat(first.succeed("")).isTrue();
        sim.settle();

        assertThat(seen).isEmpty();
    }

    @Test
    void aTimeoutReachesTheSourceAndCanBeRecoveredFrom() throws Exception {
        LoopFuture<String> last =
                first.map(this::recordLoop).orTimeout(ofSeconds(1)).recover(TimeoutException.class, _ -> "late");

        assertThat(last.sync()).isEqualTo("late");
        assertThat(first.cause()).isInstanceOf(TimeoutException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void longChainsNeedNoStack(boolean loopHasEnded) {
        if (loopHasEnded) {
            sim.group.close();
        }
        LoopFuture<Integer> completed = longChainFrom(first);
        first.succeed("");
        longChainFrom(second).cancel(false);
        LoopFuture<Integer> recursive = countDown(LONG_CHAIN);
        sim.settle();

        assertThat(completed.resultNow()).isEqualTo(LONG_CHAIN);
        assertThat(second.isCancelled()).isTrue();
        assertThat(recursive.resultNow()).isZero();
    }

    private static LoopFuture<Integer> longChainFrom(LoopFuture<String> source) {
        LoopFuture<Integer> last = source.map(String::length);
        for (int i = 0; i < LONG_CHAIN; i++) {
            last = last.map(count -> count + 1);
        }
        return last;
    }

    private LoopFuture<Integer> countDown(int from) {
        Promise<Integer> ready = sim.loop.newPromise();
        ready.succeed(from);
        return from == 0 ? ready : ready.flatMap(count -> countDown(count - 1));
    }

    @Test
    void allOfKeepsTheOrderOfItsFutures() throws Exception {
        LoopFuture<List<String>> all = sim.loop.allOf(List.of(first, second, first));
        second.succeed(null);
        sim.settle();
        assertThat(all.isDone()).isFalse();
        first.succeed("a");

        assertThat(all.sync()).containsExactly("a", null, "a");
        assertThat(sim.loop.allOf(List.of()).resultNow()).isEmpty();
    }

    @Test
    void allOfFailsAtTheFirstFailureAndLeavesTheOthers() {
        LoopFuture<List<String>> all = sim.loop.allOf(List.of(first, second));
        second.fail(failure);
        sim.settle();

        assertThat(all.cause()).isSameAs(failure);
        assertThat(all.cancel(false) || first.isDone()).isFalse();
    }

    @Test
    void cancellingAllOfCancelsThemAll() {
        sim.loop.allOf(List.of(first, second.map(this::recordLoop))).cancel(false);

        assertThat(first.isCancelled() && second.isCancelled()).isTrue();
    }

    @Test
    void syncAddsItsCallerToTheFramesOfTheFailure() {
        StackTraceElement[] own = failure.getStackTrace();
        first.fail(failure);

        assertThat(syncAtDepth(0)).isSameAs(failure).hasNoSuppressedExceptions().hasStackTraceContaining("syncAtDepth");
        assertThat(failure.getStackTrace()).startsWith(own);
    }

    @Test
    void aSharedFailureKeepsOnlyItsLatestCallers() {
        first.fail(failure);
        for (int i = 0; i < 100; i++) {
            var _ = syncAtDepth(i % 10);
        }

        assertThat(catchThrowable(first::sync).getStackTrace())
                .filteredOn(frame -> frame.getClassName().equals(LoopFuture.class.getName()))
                .hasSize(4);
    }

    private Throwable syncAtDepth(int depth) {
        return depth == 0 ? catchThrowable(first::sync) : syncAtDepth(depth - 1);
    }
}
