package io.gyre.loop;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.loop.EventLoop.State;
import io.gyre.loop.internal.LoopCore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import org.junit.jupiter.api.Test;

class ShutdownTest {
    private final Stepper sim = new Stepper();
    private final EventLoop loop = sim.loop;
    private final FakeMember member = new FakeMember(sim.core);
    private final List<Object> seen = new ArrayList<>();

    @Test
    void aLoopPassesThroughItsStatesInOrder() {
        seen.add(loop.state());
        sim.onLoop(() -> seen.add(loop.state()));
        sim.onLoop(member::join);
        member.onAbort = () -> {
            member.leave();
            loop.execute(() -> seen.add(loop.state()));
        };
        sim.group.shutdownGracefully();
        seen.add(loop.state());
        sim.group.close();
        seen.add(loop.state());

        assertThat(seen).containsExactly((Object[]) State.values());
    }

    @Test
    void aLoopThatNeverStartedEndsAtOnce() {
        assertThat(sim.group.shutdownGracefully().isSuccess()).isTrue();
        assertThat(sim.network.driver().closes).hasValue(1);
        assertThat(sim.group.isShuttingDown() && sim.group.isShutdown() && sim.group.isTerminated())
                .isTrue();
        assertThatThrownBy(() -> loop.execute(() -> {})).hasMessage("gyre-0 has shut down");
        assertThatThrownBy(() -> loop.schedule(() -> {}, ZERO)).isInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void eachTaskRestartsTheQuietPeriod() {
        LoopFuture<Void> ended = sim.group.shutdownGracefully(ofSeconds(2), ofSeconds(15));
        sim.advance(ofMillis(1999));
        sim.onLoop(() -> {});
        sim.advance(ofMillis(1999));
        assertThat(ended.isDone()).isFalse();
        assertThat(sim.group.isShutdown()).isFalse();

        sim.advance(ofMillis(1));
        assertThat(ended.isSuccess()).isTrue();
    }

    @Test
    void theTimeoutEndsAQuietPeriodThatNeverPasses() {
        LoopFuture<Void> ended = sim.group.shutdownGracefully(ofSeconds(2), ofSeconds(5));
        for (int i = 0; i < 5; i++) {
            assertThat(ended.isDone()).isFalse();
            sim.onLoop(() -> {});
            sim.advance(ofSeconds(1));
        }
        assertThat(ended.isSuccess()).isTrue();
    }

    @Test
    void aLaterRequestOnlyBringsTheEndNearer() {
        sim.group.shutdownGracefully(ofSeconds(10), ofSeconds(10));
        sim.group.shutdownGracefully(ofSeconds(3), ofSeconds(3));
        sim.group.shutdownGracefully(ofSeconds(60), ofSeconds(60));
        sim.advance(ofMillis(2999));
        assertThat(loop.isTerminated()).isFalse();

        sim.advance(ofMillis(1));
        assertThat(loop.isTerminated()).isTrue();
    }

    @Test
    void tasksFromBeforeTheRequestRunBeforeChannelsAreTold() {
        sim.onLoop(member::join);
        for (int i = 0; i < 10_000; i++) {
            loop.execute(() -> seen.add(member.calls.size()));
        }
        sim.group.shutdownGracefully();
        sim.settle();

        assertThat(seen).hasSize(10_000).containsOnly(0);
        assertThat(member.calls).containsExactly("shutdown");
    }

    @Test
    void theLoopEndsAsSoonAsItsChannelsHaveDrained() {
        var late = new FakeMember(sim.core);
        sim.onLoop(member::join);
        sim.group.shutdownGracefully();
        sim.advance(ofSeconds(3));
        sim.onLoop(() -> {
            late.join();
            assertThat(late.calls).isEmpty();
            member.leave();
        });
        assertThat(loop.isTerminated()).isFalse();

        sim.onLoop(late::leave);
        assertThat(loop.isTerminated()).isTrue();
        assertThat(member.calls).containsExactly("shutdown");
        assertThat(late.calls).containsExactly("shutdown");
    }

    @Test
    void atTheTimeoutChannelsAreAbortedAndThoseThatNeverCloseAreForcedClosed() {
        var stuck = new FakeMember(sim.core);
        member.onAbort = () -> sim.network.driver().fire(member::leave);
        sim.onLoop(() -> {
            member.join();
            stuck.join();
            sim.core.pool().take(1).release();
        });
        long start = sim.now;
        sim.group.close();

        assertThat(sim.now - start).isEqualTo(ofSeconds(16).toNanos());
        assertThat(member.calls).containsExactly("shutdown", "abort");
        assertThat(stuck.calls).containsExactly("shutdown", "abort", "forceClosed");
        assertThat(stuck.abortCause).hasMessageContaining("gyre-0 shut down");
        assertThat(sim.network.driver().closes).hasValue(1);
    }

    @Test
    void aChannelThatTheLastTaskBringsIsAbortedWhileThereIsADriver() {
        member.onAbort = () -> seen.add(sim.network.driver().closes.get());
        sim.onLoop(() -> {});
        sim.group.shutdownGracefully();
        for (int i = 0; i < 1000; i++) {
            loop.execute(() -> sim.now += 1000);
        }
        loop.execute(member::join);
        sim.settle();

        assertThat(member.calls).containsExactly("abort", "forceClosed");
        assertThat(seen).containsExactly(0);
    }

    @Test
    void endingCancelsTimersAndFreesThePool() {
        ScheduledFuture<?> timer = loop.schedule(() -> {}, ofSeconds(1));
        sim.onLoop(() -> sim.core.pool().take(1).release());
        sim.group.close();

        assertThat(timer.isCancelled()).isTrue();
        assertThat(sim.core.pool().budget().allocated()).isZero();
        assertThat(loop.stats().cachedBytes()).isZero();
    }

    @Test
    void aHoldDelaysTheEnd() {
        sim.core.hold();
        sim.group.shutdownGracefully();
        sim.advance(ofSeconds(5));
        assertThat(loop.isTerminated()).isFalse();

        sim.core.release();
        sim.settle();
        assertThat(loop.isTerminated()).isTrue();
    }

    @Test
    void theJdksShutdownRefusesAtOnceButRunsWhatItTook() {
        loop.execute(() -> seen.add("taken"));
        assertThat(sim.group.shutdownNow()).isEmpty();

        assertThat(sim.group.isShutdown()).isTrue();
        assertThatThrownBy(() -> loop.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
        assertThat(sim.core.post(() -> seen.add("a close"))).isTrue();
        sim.settle();
        assertThat(seen).containsExactly("taken", "a close");
        assertThat(sim.group.isTerminated()).isTrue();
    }

    @Test
    void theGroupEndsWithItsLastLoopAndNobodyCanCancelThat() {
        var two = new Stepper(builder -> builder.threads(2));
        two.cores.get(1).hold();
        LoopFuture<Void> ended = two.group.shutdownGracefully();
        two.settle();

        assertThat(two.loop.isTerminated()).isTrue();
        assertThat(ended.cancel(true)).isFalse();
        assertThat(ended.isDone()).isFalse();
        two.cores.get(1).release();
        two.settle();
        assertThat(ended.isSuccess()).isTrue();
    }

    @Test
    void aDeadLoopAbortsItsChannelsFailsItsFuturesAndGetsNoMoreWork() {
        var four = new Stepper(builder -> builder.threads(4));
        var channel = new FakeMember(four.core);
        var fatal = new InternalError("poll");
        four.onLoop(channel::join);
        ScheduledFuture<?> timer = four.loop.schedule(() -> {}, ofSeconds(1));
        LoopFuture<String> task = four.loop.submit(() -> "never");
        LoopFuture<String> call = four.loop.blocking(() -> "never");
        task.addListener(done -> seen.add(done.cause()));
        four.network.driver().breakDown(fatal);
        try (var log = new LogCapture()) {
            four.settle();
            assertThat(log.records).singleElement().matches(record -> record.getThrown() == fatal);
        }

        assertThat(channel.calls).containsExactly("abort", "forceClosed");
        assertThat(channel.abortCause).isSameAs(fatal);
        assertThat(seen).containsExactly(fatal);
        assertThat(call.cause()).isSameAs(fatal);
        assertThatThrownBy(timer::get).hasCause(fatal);
        assertThat(four.loop.terminationFuture().cause()).isSameAs(fatal);
        assertThatThrownBy(() -> four.loop.execute(() -> {})).hasCause(fatal);
        for (int i = 0; i < 20; i++) {
            assertThat(LoopCore.place(four.group)).isNotSameAs(four.loop);
        }
        four.group.close();
        assertThat(four.group.terminationFuture().isSuccess()).isTrue();
    }

    @Test
    void aKilledLoopRunsNoMoreOfItsUsersTasks() {
        var crash = new IOException("crash");
        sim.onLoop(member::join);
        loop.execute(() -> seen.add("user's"));
        sim.core.post(() -> seen.add("own"));
        sim.core.kill(crash);

        assertThat(loop.isTerminated()).isTrue();
        assertThat(seen).containsExactly("own");
        assertThat(member.abortCause).isSameAs(crash);
        assertThat(sim.core.nextDeadline()).isEqualTo(LoopCore.NO_DEADLINE);
    }

    @Test
    void oneLoopCanKillAnotherAndStaysTheOneRunning() {
        var two = new Stepper(builder -> builder.threads(2));
        two.onLoop(() -> {
            two.cores.get(1).kill(new IOException("crash"));
            assertThat(EventLoop.current()).isSameAs(two.loop);
            assertThat(two.loop.inEventLoop()).isTrue();
            two.core.kill(new IOException("crash"));
        });

        assertThat(two.group.isTerminated()).isTrue();
    }
}
