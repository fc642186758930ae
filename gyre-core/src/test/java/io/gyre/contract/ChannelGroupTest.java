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
import io.gyre.channel.LimitExceededException;
import io.gyre.loop.EventLoopGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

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
    void anUpgradedMemberIsNotTakenForSlow(Rig rig) throws Exception {
        var group = new ChannelGroup<Buffer>(SlowPolicy.close());
        Member member = join(rig, rig.group(), group);
        await(rig.loop().submit(() -> member.channel.upgrade(pipeline -> pipeline.handle(Channel::write))));
        assertThat(group.broadcast(text("for the old protocol")).get()).isZero();
        member.peer.expectEcho("still open");
    }
}
