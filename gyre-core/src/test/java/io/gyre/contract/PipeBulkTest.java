package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.inBackground;
import static io.gyre.contract.Rig.until;
import static io.gyre.contract.Samples.KIB;
import static io.gyre.contract.Samples.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Initializer;
import io.gyre.channel.Limits;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.transport.posix.Platform;
import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Pipes on one loop with the kernel's default socket buffers, which is where bulk is spliced. */
class PipeBulkTest {
    private static final byte[] BULK = Samples.array(16 * MIB);

    /** A channel and the peer at its far end. */
    private record Side(EventLoopGroup group, Channel<?> channel, Peer peer) {}

    private interface Case {
        void run(Side from, Side to, LoopFuture<?> piped) throws Exception;
    }

    /** Runs a case from an accepted channel to a connected one, and then the other way, each on a new loop. */
    private static void eachWay(Rig rig, Case test) throws Exception {
        for (boolean forward : new boolean[] {true, false}) {
            EventLoopGroup group = rig.newGroup(1);
            Side accepted = accept(rig, group, Channels.parked());
            Side connected = connect(rig, group);
            LoopFuture<?> piped = Channels.pipe(accepted.channel, connected.channel);
            test.run(forward ? accepted : connected, forward ? connected : accepted, piped);
        }
    }

    private static Side accept(Rig rig, EventLoopGroup group, Initializer<Buffer, Buffer, Buffer> initializer)
            throws Exception {
        var accepted = new CompletableFuture<Channel<?>>();
        Peer peer = rig.connect(rig.bind(rig.server().group(group).childPipeline(pipeline -> {
            var channel = initializer.build(pipeline);
            accepted.complete(channel);
            return channel;
        })));
        return new Side(group, accepted.get(), peer);
    }

    private static Side connect(Rig rig, EventLoopGroup group) throws Exception {
        ServerSocketChannel listener = rig.listen();
        Channel<?> channel =
                await(rig.client().group(group).pipeline(Channels.parked()).connect(listener.getLocalAddress()));
        return new Side(group, channel, rig.accept(listener));
    }

    private static Future<?> sendAndEnd(Peer peer) {
        return inBackground(() -> {
            peer.send(BULK);
            peer.endOutput();
            return null;
        });
    }

    private static List<String> pipesSince(Set<String> before) {
        return Descriptors.open().stream()
                .filter(descriptor -> descriptor.contains(" pipe:") && !before.contains(descriptor))
                .toList();
    }

    @OnEachTransport
    void bulkIsSplicedAndCountedAndTheLoopClosesItsPipe(Rig rig) throws Exception {
        boolean splices = Platform.IS_LINUX && !rig.transport().name().equals("nio");
        eachWay(rig, (from, to, piped) -> {
            Set<String> before = Descriptors.open();
            Future<?> sending = sendAndEnd(from.peer);
            assertArrayEquals(BULK, to.peer.readAll());
            sending.get();
            to.peer.endOutput();
            await(piped);
            assertThat(pipesSince(before)).hasSize(splices ? 2 : 0);

            var loop = from.channel.loop();
            until("the bytes are counted", () -> loop.stats().bytesSent() >= BULK.length);
            assertThat(loop.stats().bytesSent()).isEqualTo(BULK.length);
            assertThat(loop.stats().bytesReceived()).isEqualTo(BULK.length);
            from.group.close();
            assertThat(pipesSince(before)).isEmpty();
        });
    }

    @OnEachTransport
    void smallMessagesOpenNoPipe(Rig rig) throws Exception {
        eachWay(rig, (from, to, _) -> {
            Set<String> before = Descriptors.open();
            byte[] message = Samples.array(8 * KIB);
            for (int i = 0; i < 20; i++) {
                from.peer.send(message);
                assertArrayEquals(message, to.peer.read(message.length));
            }
            assertThat(pipesSince(before)).isEmpty();
        });
    }

    @OnEachTransport
    void bulkNeverGoesPastAFilter(Rig rig) throws Exception {
        Side filtered = accept(rig, rig.group(), pipeline -> Channels.parked().build(pipeline.add(new FlipBits())));
        Side bare = connect(rig, rig.group());
        LoopFuture<?> piped = Channels.pipe(filtered.channel, bare.channel);
        byte[] flipped = FlipBits.flip(BULK.clone());
        var _ = sendAndEnd(filtered.peer);
        assertArrayEquals(flipped, bare.peer.readAll());
        var _ = sendAndEnd(bare.peer);
        assertArrayEquals(flipped, filtered.peer.readAll());
        await(piped);
    }

    @OnEachTransport
    void aReaderThatStallsInTheMiddleStopsTheSenderAndLosesNothing(Rig rig) throws Exception {
        eachWay(rig, (from, to, _) -> {
            to.channel.setLimits(
                    Limits.DEFAULT.withWaterMarks(256 * KIB, 256 * KIB).withMaxQueuedBytes(2 * MIB));
            // More than the kernel's buffers can hold, however far they have grown.
            Future<?> sending = inBackground(() -> {
                for (int i = 0; i < 8; i++) {
                    from.peer.send(BULK);
                }
                return null;
            });
            assertArrayEquals(BULK, to.peer.read(BULK.length));
            until("the queue is full", () -> to.channel.queuedBytes() > 256 * KIB);
            to.peer.send("the other way");
            from.peer.expect("the other way");
            assertThat(sending).isNotDone();
            for (int i = 1; i < 8; i++) {
                assertArrayEquals(BULK, to.peer.read(BULK.length));
            }
            sending.get();
        });
    }

    @OnEachTransport
    void aSendersResetInTheMiddleIsPassedOn(Rig rig) throws Exception {
        eachWay(rig, (from, to, piped) -> {
            var _ = inBackground(() -> {
                from.peer.send(BULK);
                from.peer.reset();
                return null;
            });
            assertThatThrownBy(to.peer::readAll).isInstanceOf(SocketException.class);
            assertThatThrownBy(() -> await(piped)).hasMessageContaining("reset");
        });
    }

    @OnEachTransport
    void aReadersResetInTheMiddleIsPassedOn(Rig rig) throws Exception {
        eachWay(rig, (from, to, piped) -> {
            Future<?> sending = inBackground(() -> {
                for (int i = 0; i < 1000; i++) {
                    from.peer.send(BULK);
                }
                return null;
            });
            to.peer.read(4 * MIB);
            to.peer.reset();
            assertThatThrownBy(sending::get).hasCauseInstanceOf(IOException.class);
            assertThatThrownBy(() -> await(piped)).isInstanceOf(IOException.class);
        });
    }
}
