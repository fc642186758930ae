package io.gyre.transport.uring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The hazards of a completion driver, as a user of the public API would meet them. */
class UringChannelTest {
    private static final Handler<Buffer, Buffer> ECHO = Channel::write;

    private static EventLoopGroup oneLoop(Transport transport) {
        return EventLoopGroup.builder().threads(1).transport(transport).build();
    }

    private static Server serve(EventLoopGroup group, Handler<Buffer, Buffer> handler) throws Exception {
        return new ServerBootstrap()
                .group(group)
                .childOption(StandardSocketOptions.SO_SNDBUF, 64 * 1024)
                .childPipeline(pipeline -> pipeline.handle(handler))
                .bind(Rig.ANY_PORT)
                .sync();
    }

    private static Socket connect(Server server) throws IOException {
        Socket socket = new Socket(Rig.ANY_PORT.getAddress(), server.port());
        socket.setSoTimeout(60_000);
        socket.setTcpNoDelay(true);
        return socket;
    }

    private static void send(Socket socket, long from, int bytes) throws IOException {
        socket.getOutputStream().write(Numbered.range(from, bytes).array());
    }

    private static void expect(Socket socket, long from, int bytes) throws IOException {
        byte[] arrived = socket.getInputStream().readNBytes(bytes);
        assertThat(Numbered.verify(from, ByteBuffer.wrap(arrived))).isEqualTo(from + bytes);
    }

    /** Has the loop reuse and overwrite whatever pooled memory is free. */
    private static void churnMemory(EventLoopGroup group) throws Exception {
        try (Socket socket = connect(serve(group, ECHO))) {
            for (int i = 0; i < 40; i++) {
                send(socket, 7, 50_000);
                expect(socket, 7, 50_000);
            }
        }
    }

    /** Writes far more than a peer that does not read can take, then ends the output and closes. */
    private static Channel<Buffer> stall(Socket peer, CompletableFuture<Channel<Buffer>> accepted, int bytes)
            throws Exception {
        send(peer, 0, 1);
        Channel<Buffer> channel = accepted.get(60, SECONDS);
        channel.write(new Buffer().write(Numbered.range(0, bytes)));
        var _ = channel.shutdownOutput();
        var _ = channel.close();
        return channel;
    }

    @ParameterizedTest
    @EnumSource
    void endingOutputAndClosingBehindAStalledSendDeliversEverything(Rings rings) throws Exception {
        var accepted = new CompletableFuture<Channel<Buffer>>();
        try (EventLoopGroup group = oneLoop(rings.transport());
                Socket peer = connect(serve(group, (channel, _) -> accepted.complete(channel)))) {
            Channel<Buffer> channel = stall(peer, accepted, 4 << 20);
            churnMemory(group);
            assertThat(channel.closeFuture().isDone()).isFalse();

            expect(peer, 0, 4 << 20);
            assertThat(peer.getInputStream().read()).isEqualTo(-1);
            peer.shutdownOutput();
            channel.closeFuture().get(60, SECONDS);
        }
    }

    @ParameterizedTest
    @EnumSource
    void abortingAStalledSendFreesTheDescriptorAndThePeerSeesOnlyAPrefix(Rings rings) throws Exception {
        var accepted = new CompletableFuture<Channel<Buffer>>();
        try (EventLoopGroup group = oneLoop(rings.transport());
                Socket peer = connect(serve(group, (channel, _) -> accepted.complete(channel)))) {
            Channel<Buffer> channel = stall(peer, accepted, 4 << 20);
            expect(peer, 0, 1000);
            long sockets = Rig.descriptors("socket:");
            channel.abort();
            Throwable cause = channel.closeFuture()
                    .toCompletableFuture()
                    .handle((_, failure) -> failure)
                    .get(60, SECONDS);
            assertThat(cause).hasMessageContaining("aborted");
            assertThat(Rig.descriptors("socket:")).isLessThan(sockets);

            churnMemory(group);
            assertThat(verifyUntilReset(peer, 1000)).isLessThan(4 << 20);
        }
    }

    private static long verifyUntilReset(Socket peer, long from) {
        long position = from;
        byte[] chunk = new byte[8192];
        try {
            for (int count; (count = peer.getInputStream().read(chunk)) > 0; ) {
                position = Numbered.verify(position, ByteBuffer.wrap(chunk, 0, count));
            }
            throw new AssertionError("a cut stream ended as if it were whole");
        } catch (IOException e) {
            assertThat(e).hasMessageContaining("reset");
            return position;
        }
    }

    @ParameterizedTest
    @EnumSource
    void pausingAndResumingThousandsOfTimesLeavesNoStallGapOrRepeat(Rings rings) throws Exception {
        int[] calls = {0};
        Handler<Buffer, Buffer> fidget = (channel, input) -> {
            channel.write(new Buffer().write(input, Math.min(input.size(), 500)));
            channel.pause();
            switch (calls[0]++ % 3) {
                case 0 -> channel.resume();
                case 1 -> channel.loop().execute(channel::resume);
                default -> {
                    var _ = channel.flush().addListener(_ -> channel.resume());
                }
            }
        };
        try (EventLoopGroup group = oneLoop(rings.transport());
                Socket peer = connect(serve(group, fidget))) {
            long position = 0;
            for (int round = 0; round < 1000; round++) {
                int bytes = round % 100 == 0 ? 40_000 : 600;
                send(peer, position, bytes);
                send(peer, position + bytes, bytes);
                expect(peer, position, 2 * bytes);
                position += 2L * bytes;
            }
            assertThat(group.submit(() -> calls[0]).get()).isGreaterThan(3000);
        }
    }

    @Test
    void tinyRingsServeHundredsOfClientsInLittleMemoryAndLogNothing() throws Exception {
        List<String> logged = new CopyOnWriteArrayList<>();
        var recorder = new StreamHandler() {
            @Override
            public void publish(LogRecord record) {
                logged.add(record.getMessage());
            }
        };
        List<Socket> peers = new ArrayList<>();
        Logger log = Logger.getLogger("io.gyre");
        log.addHandler(recorder);
        try (EventLoopGroup group = oneLoop(TestRings.tiny())) {
            Server server = serve(group, ECHO);
            for (int wave = 0; wave < 10; wave++) {
                for (int i = 0; i < 30; i++) {
                    peers.add(connect(server));
                    send(peers.getLast(), 0, 1000);
                }
                for (Socket peer : peers) {
                    send(peer, 0, 1000);
                }
            }
            for (int i = 0; i < peers.size(); i++) {
                for (int replies = 11 - i / 30; replies > 0; replies--) {
                    expect(peers.get(i), 0, 1000);
                }
            }
            var stats = group.next().stats();
            assertThat(stats.usedBytes() + stats.cachedBytes()).isLessThan(4 << 20);
            assertThat(logged).isEmpty();
            for (Socket peer : peers) {
                peer.close();
            }
        } finally {
            log.removeHandler(recorder);
        }
    }

    @Test
    void connectionsThatEachHoldAFewBytesDoNotEachPinABuffer() throws Exception {
        Handler<Buffer, Buffer> keepsTheRest = (channel, input) -> {
            if (input.size() == 4) {
                channel.write(new Buffer().write(input, 1));
            }
        };
        List<Socket> peers = new ArrayList<>();
        try (EventLoopGroup group = oneLoop(TestRings.sized(128, 1024, 16))) {
            Server server = serve(group, keepsTheRest);
            for (int i = 0; i < 300; i++) {
                peers.add(connect(server));
                send(peers.getLast(), 0, 4);
                expect(peers.getLast(), 0, 1);
            }
            assertThat(group.next().stats().usedBytes()).isLessThan(300L * ReceiveBuffers.BUFFER_BYTES / 4);
            for (Socket peer : peers) {
                peer.close();
            }
        }
    }
}
