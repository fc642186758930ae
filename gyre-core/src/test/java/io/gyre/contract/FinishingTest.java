package io.gyre.contract;

import static io.gyre.contract.Probe.Life.CLOSED;
import static io.gyre.contract.Probe.Life.END;
import static io.gyre.contract.Probe.Life.SHUTDOWN;
import static io.gyre.contract.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Filter;
import io.gyre.channel.Handler;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.channel.ServerBootstrap;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import io.gyre.contract.Wire.Remote;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.Promise;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/** The closes that Gyre begins by itself wait for a reply that is still being made. */
class FinishingTest {
    private static void replyLater(Channel<String> channel, Promise<String> reply) {
        reply.addListener(done -> channel.write(done.isSuccess() ? done.resultNow() : "failed"));
        channel.keepOpenUntil(reply);
    }

    /** Returns once the loop has done what it had been asked for, which would include a close. */
    private static void expectStillOpen(Channel<?> channel) {
        Rig.expectIdle(channel.loop());
        assertThat(channel.isOpen()).isTrue();
    }

    private static void shutDown(EventLoopGroup group) {
        var _ = group.shutdownGracefully(Duration.ZERO, Rig.PATIENCE.multipliedBy(2));
    }

    @OnEachTransport
    void theEndOfInputWaitsForEveryFutureHoweverItCompletes(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            List<Promise<String>> replies =
                    List.of(rig.loop().newPromise(), rig.loop().newPromise());
            var probe = new Probe<String, String>(rig.loop())
                    .whenMessage((channel, line) -> replyLater(channel, replies.get(Integer.parseInt(line))));
            Remote peer = wire.open(rig, p -> p.add(Codecs.lines()).handle(probe));
            wire.expectReady(probe);
            peer.send("0\n1\n");
            peer.endOutput();
            probe.expect("0", "1", END);

            replies.get(1).succeed("one");
            peer.expect("one\n");
            replies.get(0).cancel(false);
            peer.expectLast("failed\n");
            peer.tcp().close();
            probe.expect(CLOSED);
        }
    }

    @OnEachTransport
    void badInputWaitsForTheRepliesToWhatCameBefore(Rig rig) throws Exception {
        List<UnaryOperator<Handler<String, String>>> places = List.of(handler -> handler, Channels::offload);
        for (var place : places) {
            Promise<String> reply = rig.loop().newPromise();
            var asked = new CompletableFuture<Channel<String>>();
            Handler<String, String> handler = place.apply((channel, _) -> {
                replyLater(channel, reply);
                asked.complete(channel);
            });
            Remote peer = Wire.PLAIN.open(
                    rig,
                    rig.server().childLimits(Limits.DEFAULT.withMaxFrameBytes(4)),
                    p -> p.add(Codecs.lines()).handle(handler));
            peer.send("good\nfar too long\n");
            expectStillOpen(asked.get());

            reply.succeed("reply");
            peer.expectLast("reply\n");
            peer.tcp().close();
            var closed = asked.get().closeFuture();
            Rig.until("it has closed", closed::isDone);
            assertThat(closed.cause()).isInstanceOf(LimitExceededException.class);
        }
    }

    @OnEachTransport
    void aCloseOrAHandlersOwnErrorDoesNotWait(Rig rig) throws Exception {
        for (String request : List.of("close", "throw")) {
            Remote peer = Wire.PLAIN.open(
                    rig,
                    p -> p.add(Codecs.lines()).handle((channel, line) -> {
                        channel.keepOpenUntil(channel.loop().newPromise());
                        if (line.equals("throw")) {
                            throw new IllegalStateException("a bug");
                        }
                        var _ = channel.close();
                    }));
            peer.send(request + "\n");
            peer.expectLast("");
        }
    }

    @OnEachTransport
    void anotherThreadMayKeepAChannelOpenAndThenResumeIt(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop()).whenMessage((channel, _) -> channel.pause());
        Remote peer = Wire.PLAIN.open(rig, p -> p.add(Codecs.lines()).handle(probe));
        Channel<String> channel = probe.channel();
        // An unfinished line is delivered at the end of input, so that end is sure to be waiting behind the pause.
        peer.send("request");
        peer.endOutput();
        probe.expect("request");
        Promise<String> reply = rig.loop().newPromise();
        try (var _ = new HeldLoop(rig.loop())) {
            channel.write("working");
            replyLater(channel, reply);
            channel.resume();
        }
        probe.expect(END);
        reply.succeed("reply");
        peer.expectLast("working\nreply\n");
    }

    @OnEachTransport
    void stagesHearOfAShutdownBeforeTheHandlerAndCanPutItOff(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            EventLoopGroup group = rig.newGroup(1);
            var probe = new Probe<String, String>(rig.loop()).whenMessage(Channel::write);
            Promise<String> done = rig.loop().newPromise();
            var draining = new Filter<String, String>() {
                @Override
                public void onShutdown(StageContext<String, String> context) {
                    probe.trace().add("stage");
                    context.write("going away");
                    context.channel().keepOpenUntil(done);
                }
            };
            Remote peer = wire.open(
                    rig,
                    new ServerBootstrap().group(group),
                    p -> p.add(Codecs.lines()).add(draining).handle(probe));
            wire.expectReady(probe);
            probe.channel();
            shutDown(group);
            probe.expect("stage", SHUTDOWN);
            peer.send("late\n");
            peer.expect("going away\nlate\n");

            done.succeed("done");
            peer.expectLast("");
            peer.tcp().close();
            probe.expect("late", CLOSED);
        }
    }

    @OnEachTransport
    void theShutdownsTimeoutDoesNotWait(Rig rig) throws Exception {
        EventLoopGroup group = rig.newGroup(1);
        var probe = new Probe<String, String>(rig.loop())
                .whenOpen(channel -> channel.keepOpenUntil(rig.loop().newPromise()));
        Wire.PLAIN.open(
                rig,
                new ServerBootstrap().group(group),
                p -> p.add(Codecs.lines()).handle(probe));
        var closed = probe.channel().closeFuture();
        await(group.shutdownGracefully(Duration.ZERO, Duration.ofMillis(50)));
        assertThat(closed.cause()).isNotNull();
    }

    /** The recipe of docs/blocking.md, with a call that ends when the test says. */
    private static Probe<String, String> pausingForACall(Rig rig, CompletableFuture<String> answer) {
        return new Probe<String, String>(rig.loop()).whenMessage((channel, _) -> {
            channel.pause();
            channel.loop().blocking(answer::get).addListener(reply -> {
                channel.write(reply.resultNow());
                channel.resume();
            });
        });
    }

    @OnEachTransport
    void aHandlerThatPausedForABlockingCallKeepsItsReplyAtAShutdown(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            EventLoopGroup group = rig.newGroup(1);
            var answer = new CompletableFuture<String>();
            var probe = pausingForACall(rig, answer);
            Remote peer = wire.open(
                    rig,
                    new ServerBootstrap().group(group),
                    p -> p.add(Codecs.lines()).handle(probe));
            wire.expectReady(probe);
            peer.send("first\nsecond\n");
            probe.expect("first");
            shutDown(group);
            probe.expect(SHUTDOWN);

            answer.complete("reply");
            peer.expectLast("reply\n");
            peer.tcp().close();
            probe.expect(CLOSED);
        }
    }

    @OnEachTransport
    void soDoesOneWhoseCallBeganWhileSomethingElsePutTheShutdownOff(Rig rig) throws Exception {
        EventLoopGroup group = rig.newGroup(1);
        var answer = new CompletableFuture<String>();
        Promise<String> other = rig.loop().newPromise();
        var probe = pausingForACall(rig, answer).whenOpen(channel -> channel.keepOpenUntil(other));
        Remote peer = Wire.PLAIN.open(
                rig,
                new ServerBootstrap().group(group),
                p -> p.add(Codecs.lines()).handle(probe));
        Channel<String> channel = probe.channel();
        shutDown(group);
        probe.expect(SHUTDOWN);
        peer.send("late\n");
        probe.expect("late");
        other.succeed("done");
        Rig.expectIdle(channel.loop());

        answer.complete("reply");
        peer.expectLast("reply\n");
    }
}
