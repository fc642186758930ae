package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.until;
import static io.gyre.contract.Samples.MIB;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.ChannelGroup;
import io.gyre.channel.ChannelGroup.SlowPolicy;
import io.gyre.channel.Codec;
import io.gyre.channel.Filter;
import io.gyre.channel.Initializer;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

class ChannelGroupTest {
    private record Member(Channel<Buffer> channel, Peer peer) {}

    private static Member join(Rig rig, EventLoopGroup loops, ChannelGroup<Buffer> group) throws Exception {
        var probe = new Probe<Buffer, Buffer>(rig.loop());
        Peer peer = rig.connectNarrow(rig.bind(rig.server()
                .group(loops)
                .childOption(SO_SNDBUF, Rig.SMALL_BUFFER)
                .childPipeline(pipeline -> pipeline.handle(probe))));
        group.add(probe.channel());
        return new Member(probe.channel(), peer);
    }

    private static Buffer text(String text) {
        return new Buffer().write(Bytes.of(text));
    }

    /** Returns a member whose queue is full, after showing that a broadcast reaches another on its loop. */
    private static Member broadcastPastAStall(Rig rig, ChannelGroup<Buffer> group) throws Exception {
        Member slow = join(rig, rig.group(), group);
        Member quick = join(rig, rig.group(), group);
        slow.channel.write(new Buffer().write(Samples.bytes(MIB)));
        assertThat(group.broadcast(text("news")).get()).isEqualTo(1);
        quick.peer.expect("news");
        return slow;
    }

    @OnEachTransport
    void broadcastsReachEveryLoopInOrderAndBeforeTheClose(Rig rig) throws Exception {
        var group = new ChannelGroup<Buffer>(SlowPolicy.close());
        List<Member> members = new ArrayList<>();
        for (EventLoopGroup loops : List.of(rig.group(), rig.newGroup(1))) {
            members.add(join(rig, loops, group));
            members.add(join(rig, loops, group));
        }
        for (int i = 0; i < 100; i++) {
            var _ = group.broadcast(text(i + "\n"));
        }
        CompletableFuture<?> closed = group.close();
        for (Member member : members) {
            assertThat(new String(member.peer.readAll(), UTF_8)).isEqualTo(Samples.lines(0, 100));
            member.peer.close();
        }
        closed.get();
        until("all have left", () -> group.size() == 0);
        join(rig, rig.group(), group).peer.expectEnd();
        assertThat(group.broadcast(text("to nobody")).get()).isZero();
    }

    @OnEachTransport
    void membersLeaveWhenRemovedOrClosedAndCanBeLeftOut(Rig rig) throws Exception {
        var group = new ChannelGroup<Buffer>(SlowPolicy.close());
        Member sender = join(rig, rig.group(), group);
        Member listener = join(rig, rig.group(), group);
        Member removed = join(rig, rig.group(), group);
        join(rig, rig.group(), group).peer.close();
        assertThat(group.add(sender.channel)).isFalse();
        assertThat(group.remove(removed.channel)).isTrue();
        assertThat(group.remove(removed.channel)).isFalse();
        until("the closed one has left", () -> group.size() == 2);
        assertThat(group.broadcast(text("1"), member -> !member.equals(sender.channel))
                        .get())
                .isEqualTo(1);
        assertThat(group.broadcast(text("2")).get()).isEqualTo(2);
        listener.peer.expect("12");
        sender.peer.expect("2");
        removed.channel.write(text("3"));
        removed.peer.expect("3");
    }

    @OnEachTransport
    void aSkippedMemberMissesOnlyWhatCameWhileItWasSlow(Rig rig) throws Exception {
        var group = new ChannelGroup<Buffer>(SlowPolicy.skip());
        Member slow = broadcastPastAStall(rig, group);
        slow.peer.read(MIB);
        await(slow.channel.whenWritable());
        assertThat(group.broadcast(text("later")).get()).isEqualTo(2);
        slow.peer.expect("later");
    }

    @OnEachTransport
    void aSlowMemberCanBeClosed(Rig rig) throws Exception {
        var group = new ChannelGroup<Buffer>(SlowPolicy.close());
        Member slow = broadcastPastAStall(rig, group);
        assertThatThrownBy(() -> await(slow.channel.closeFuture()))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("highWaterMark");
        until("it has left", () -> group.size() == 1);
    }

    @OnEachTransport
    void aCallbackGetsTheSlowMemberAndItsMessageOnItsLoop(Rig rig) throws Exception {
        var trace = new Trace(rig.loop());
        var group = new ChannelGroup<Buffer>((member, message) ->
                trace.add(List.of(member, message.readBytes(), member.loop().inEventLoop())));
        Member slow = broadcastPastAStall(rig, group);
        trace.expect(List.of(slow.channel, Bytes.of("news"), true));
    }

    @OnEachTransport
    void aCallbackThatThrowsClosesThatMemberAlone(Rig rig) throws Exception {
        var failure = new AssertionError("a faulty policy");
        Member slow = broadcastPastAStall(rig, new ChannelGroup<>((_, _) -> {
            throw failure;
        }));
        slow.peer.close();
        assertThatThrownBy(() -> await(slow.channel.closeFuture())).isSameAs(failure);
    }

    @OnEachTransport
    void aMemberLeavesAtAnUpgrade(Rig rig) throws Exception {
        var group = new ChannelGroup<Buffer>(SlowPolicy.close());
        Member member = join(rig, rig.group(), group);
        await(rig.loop().submit(() -> member.channel.upgrade(pipeline -> pipeline.handle(Channel::write))));
        assertThat(group.broadcast(text("for the old protocol")).get()).isZero();
        assertThat(group.contains(member.channel)).isFalse();
        assertThat(group).isEmpty();
        group.close().get();
        member.peer.expectEcho("still open");
    }

    @OnEachTransport
    void aBurstThatTheSocketTakesMakesNobodySlow(Rig rig) throws Exception {
        Bytes piece = Samples.bytes(1000);
        for (SlowPolicy<Buffer> policy : List.<SlowPolicy<Buffer>>of(SlowPolicy.close(), SlowPolicy.skip())) {
            for (Executor publisher : List.<Executor>of(rig.loop(), Runnable::run)) {
                var group = new ChannelGroup<>(policy);
                Peer peer = rig.connect(rig.bind(rig.server()
                        .childOption(SO_SNDBUF, 200_000)
                        .childLimits(Limits.DEFAULT.withWaterMarks(1024, 4096))
                        .childPipeline(pipeline -> {
                            Channel<Buffer> channel = pipeline.handle((_, _) -> {});
                            group.add(channel);
                            return channel;
                        })));
                until("it has joined", () -> group.size() == 1);
                publisher.execute(() -> {
                    for (int i = 0; i < 150; i++) {
                        var _ = group.broadcast(new Buffer().write(piece));
                    }
                });
                for (int i = 0; i < 150; i++) {
                    assertThat(peer.read(piece.size())).isEqualTo(piece.toByteArray());
                }
            }
        }
    }

    @OnEachTransport
    void aStuckMemberTakesNoMoreOfABurstThanItsHighWaterMark(Rig rig) throws Exception {
        var group = new ChannelGroup<Buffer>(SlowPolicy.skip());
        Member stuck = join(rig, rig.group(), group);
        Bytes piece = Samples.bytes(1000);
        long queued = await(rig.loop().submit(() -> {
            for (int i = 0; i < 5000; i++) {
                var _ = group.broadcast(new Buffer().write(piece));
            }
            return stuck.channel.queuedBytes();
        }));
        assertThat(queued).isBetween(Limits.DEFAULT.lowWaterMark(), Limits.DEFAULT.highWaterMark() + piece.size());
    }

    @OnEachTransport
    void aBroadcastFromAFilterReachesEveryMemberBehindTheOneUnderWay(Rig rig) throws Exception {
        var group = new ChannelGroup<Buffer>(SlowPolicy.close());
        Member first = join(rig, rig.group(), group);
        Member second = join(rig, rig.group(), group);
        var _ = group.broadcast(text("1"), member -> {
            if (member.equals(second.channel)) {
                var _ = group.broadcast(text("2"));
            }
            return true;
        });
        first.peer.expect("12");
        second.peer.expect("12");
    }

    @OnEachTransport
    void anIteratorShowsTheMembersOfOneMoment(Rig rig) throws Exception {
        var group = new ChannelGroup<Buffer>(SlowPolicy.close());
        Member first = join(rig, rig.group(), group);
        Member second = join(rig, rig.newGroup(1), group);
        Iterator<Channel<Buffer>> before = group.iterator();
        group.remove(second.channel);
        Member third = join(rig, rig.group(), group);
        assertThat(before).toIterable().containsExactly(first.channel, second.channel);
        assertThat(group).containsExactly(first.channel, third.channel);
        assertThat(group.contains(first.channel)).isTrue();
        assertThat(group.contains(second.channel)).isFalse();
    }

    @OnEachTransport
    void aFilteredCloseFollowsEarlierBroadcastsAndLeavesTheGroupOpen(Rig rig) throws Exception {
        var group = new ChannelGroup<Buffer>(SlowPolicy.close());
        Member staying = join(rig, rig.group(), group);
        Member leaving = join(rig, rig.newGroup(1), group);
        var _ = group.broadcast(text("1"));
        var closed = group.closeIf(member -> member.loop().inEventLoop() && member.equals(leaving.channel));
        leaving.peer.expect("1");
        leaving.peer.expectEnd();
        leaving.peer.close();
        assertThat(closed.get()).isEqualTo(1);
        assertThat(group.contains(leaving.channel)).isFalse();
        Member late = join(rig, rig.group(), group);
        assertThat(group.broadcast(text("2")).get()).isEqualTo(2);
        staying.peer.expect("12");
        late.peer.expect("2");
    }

    private static Peer joinWith(Rig rig, ChannelGroup<String> group, Initializer<Buffer, Buffer, String> layers)
            throws Exception {
        var opened = new CompletableFuture<Channel<String>>();
        Peer peer = rig.connect(rig.serve(pipeline -> {
            opened.complete(layers.build(pipeline));
            return opened.resultNow();
        }));
        group.add(opened.get());
        return peer;
    }

    @OnEachTransport
    void aMessageIsEncodedOnceForTheMembersThatShareItsEncoder(Rig rig) throws Exception {
        var calls = new AtomicInteger();
        Codec<String, String> shared = Codec.of(Codecs.lines()::newDecoder, (line, out) -> {
            calls.incrementAndGet();
            Codecs.lines().encoder().encode(line, out);
        });
        Filter<String, String> shouting = new Filter<>() {
            @Override
            public void onWrite(StageContext<String, String> context, String line) {
                context.write(line + "!");
            }
        };
        var group = new ChannelGroup<String>(SlowPolicy.close());
        Peer plain = joinWith(rig, group, pipeline -> pipeline.add(shared).handle((_, _) -> {}));
        Peer flipped = joinWith(
                rig, group, pipeline -> pipeline.add(new FlipBits()).add(shared).handle((_, _) -> {}));
        Peer crlf = joinWith(
                rig, group, pipeline -> pipeline.add(Codecs.crlfLines(UTF_8)).handle((_, _) -> {}));
        Peer staged = joinWith(
                rig, group, pipeline -> pipeline.add(shared).add(shouting).handle((_, _) -> {}));
        assertThat(group.broadcastEncoded("news", shared.encoder()).get()).isEqualTo(4);
        plain.expect("news\n");
        assertThat(FlipBits.flip(flipped.read(5))).asString(UTF_8).isEqualTo("news\n");
        crlf.expect("news\r\n");
        staged.expect("news!\n");
        assertThat(calls).as("once, and once for the member with a stage").hasValue(2);
    }

    @OnEachTransport
    void anEncodedBroadcastKeepsItsPlaceAmongAMembersWrites(Rig rig) throws Exception {
        var group = new ChannelGroup<String>(SlowPolicy.close());
        Peer peer =
                joinWith(rig, group, pipeline -> pipeline.add(Codecs.lines()).handle((_, _) -> {}));
        Channel<String> member = group.iterator().next();
        try (var held = new HeldLoop(rig.loop())) {
            member.write("0");
            held.releaseWith(() -> {
                var _ = group.broadcastEncoded("1", Codecs.lines().encoder());
                member.write("2");
                var _ = group.broadcastEncoded("3", Codecs.lines().encoder());
                member.write("4");
            });
        }
        peer.expect(Samples.lines(0, 5));
    }

    @OnEachTransport
    void aMessageThatCannotBeEncodedOnceCostsNoMember(Rig rig) throws Exception {
        var group = new ChannelGroup<String>(SlowPolicy.close());
        Peer peer =
                joinWith(rig, group, pipeline -> pipeline.add(Codecs.lines()).handle(Channel::write));
        assertThatThrownBy(() ->
                        group.broadcastEncoded("two\nlines", Codecs.lines().encoder()))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("could not be encoded");
        peer.expectEcho("still open\n");
    }
}
