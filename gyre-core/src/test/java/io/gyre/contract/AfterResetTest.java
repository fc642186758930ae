package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Samples.KIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Limits;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.contract.Wire.Remote;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;

/** A reset ends a connection neither too late nor before its input has been delivered. */
class AfterResetTest {
    private static final Duration CLOSE_TIMEOUT = Duration.ofMillis(80);
    private static final Limits LIMITS = Limits.DEFAULT.withCloseTimeout(CLOSE_TIMEOUT);

    private record End(Remote peer, Channel<Buffer> channel) {
        static End open(Rig rig, Wire wire, EventLoopGroup group) throws Exception {
            var probe = new Probe<Buffer, Buffer>(rig.loop());
            Remote peer = wire.open(rig, new ServerBootstrap().group(group).childLimits(LIMITS), p -> p.handle(probe));
            wire.expectReady(probe);
            return new End(peer, probe.channel());
        }

        /** Sends, on another thread, far more than a pipe holds. */
        void flood() {
            var _ = Rig.inBackground(() -> {
                byte[] piece = new byte[64 * KIB];
                for (int i = 0; i < 1024; i++) {
                    peer.send(piece);
                }
                return this;
            });
        }
    }

    @OnEachTransport
    void itCrossesAFullPipeToAPeerThatNeverReads(Rig rig) throws Exception {
        expectCrossing(rig, Wire.PLAIN, rig.group(), true, false);
        expectCrossing(rig, Wire.PLAIN, rig.newGroup(1), false, false);
        expectCrossing(rig, Wire.PLAIN, rig.newGroup(1), true, true);
        expectCrossing(rig, Wire.TLS, rig.newGroup(1), true, false);
    }

    private static void expectCrossing(Rig rig, Wire wire, EventLoopGroup far, boolean fromFirst, boolean bothWays)
            throws Exception {
        End sender = End.open(rig, wire, rig.group());
        End stalled = End.open(rig, wire, far);
        LoopFuture<Void> piped = fromFirst
                ? Channels.pipe(sender.channel, stalled.channel)
                : Channels.pipe(stalled.channel, sender.channel);
        // Each end has joined once its loop has run a later task.
        await(sender.channel.loop().submit(() -> {}));
        await(stalled.channel.loop().submit(() -> {}));
        sender.flood();
        if (bothWays) {
            stalled.flood();
        }
        for (End full : bothWays ? List.of(sender, stalled) : List.of(stalled)) {
            // The kernel may take a little more once the pipe has paused, which leaves the queue between the marks.
            Rig.until(
                    "the pipe is full",
                    () -> !full.channel.isWritable() && full.channel.queuedBytes() > LIMITS.lowWaterMark());
        }
        sender.peer.tcp().reset();
        assertThatThrownBy(() -> await(piped)).isInstanceOf(IOException.class);
        assertThat(stalled.channel.closeFuture().cause()).isNotNull();
    }

    @OnEachTransport
    void aHandlerThatAskedWhetherItCouldWriteStillGetsItsPausedInput(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            var seen = new Trace(rig.loop());
            Remote peer = wire.open(
                    rig,
                    rig.server().childLimits(LIMITS),
                    p -> p.add(Codecs.lines()).handle((channel, line) -> {
                        channel.pause();
                        seen.add(channel);
                        seen.add(line + ", writable: " + channel.isWritable());
                    }));
            peer.send("1\n2\n3\n");
            @SuppressWarnings("unchecked") // The handler has just added it.
            Channel<String> channel = (Channel<String>) seen.next();
            seen.expect("1, writable: true");
            peer.tcp().reset();
            Rig.until("a write has met the reset", () -> !channel.write("anybody there?"));

            channel.resume();
            seen.expect(channel, "2, writable: false");
            var _ = rig.loop().schedule(channel::resume, CLOSE_TIMEOUT.multipliedBy(2));
            seen.expect(channel, "3, writable: false");
            channel.resume();
            assertThatThrownBy(() -> await(channel.closeFuture())).isInstanceOf(SocketException.class);
        }
    }
}
