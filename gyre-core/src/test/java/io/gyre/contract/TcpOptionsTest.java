package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.transport.TransportOptions.TCP_FASTOPEN;
import static io.gyre.transport.TransportOptions.TCP_FASTOPEN_CONNECT;
import static io.gyre.transport.TransportOptions.TCP_INFO;
import static io.gyre.transport.TransportOptions.TCP_NOTSENT_LOWAT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Server;
import io.gyre.codec.Codecs;
import io.gyre.transport.LoopbackNamespace;
import io.gyre.transport.TcpInfo;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class TcpOptionsTest {
    private static TcpInfo info(Channel<?> channel) throws Exception {
        return await(channel.loop().submit(() -> channel.getOption(TCP_INFO)));
    }

    @OnEachTransport
    void tcpInfoCountsWhatHasPassed(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop()).whenMessage(Channel::write);
        Peer peer = rig.connect(rig.serve(p -> p.add(Codecs.lines()).handle(probe)));
        Channel<String> channel = probe.channel();
        if (!Features.isNativeOnLinux(rig)) {
            assertThatThrownBy(() -> info(channel))
                    .isInstanceOf(UnsupportedOperationException.class)
                    .hasMessageContainingAll("TCP_INFO", rig.transport().name());
            return;
        }
        peer.expectEcho("hello\n");
        // This carries the acknowledgement of the echo.
        peer.expectEcho("abc\n");
        TcpInfo info = info(channel);
        assertThat(info.bytesReceived()).isEqualTo(10);
        assertThat(info.bytesAcknowledged()).isBetween(6L, 10L);
        assertThat(info.unsentBytes()).isZero();
        assertThat(info.minRtt()).isPositive().isLessThan(Rig.PATIENCE);
        assertThat(info.retransmitTimeout()).isGreaterThan(info.rtt());
        assertThat(info.maxSegmentBytes()).isBetween(536, info.pathMtu());
        assertThat(info.congestionWindow()).isPositive();
        assertThat(info.fastOpen()).isFalse();
        assertThatThrownBy(() -> await(rig.loop().submit(() -> {
                    channel.setOption(TCP_INFO, info);
                    return null;
                })))
                .hasMessageContaining("it can only be read");
    }

    @OnEachTransport
    void notSentLowatKeepsTheBacklogInTheChannelAndLosesNothing(Rig rig) throws Exception {
        Bytes large = Samples.bytes(2 << 20);
        var probe = new Probe<Buffer, Buffer>(rig.loop()).whenOpen(channel -> channel.write(new Buffer().write(large)));
        var bootstrap = rig.server()
                .childOption(TCP_NOTSENT_LOWAT, 4096)
                .childOption(StandardSocketOptions.SO_SNDBUF, 1 << 20)
                .childPipeline(p -> p.handle(probe));
        if (!Features.isNative(rig)) {
            assertThatThrownBy(() -> rig.bind(bootstrap)).hasMessageContainingAll("TCP_NOTSENT_LOWAT", "nio");
            return;
        }
        Peer peer = rig.connectNarrow(rig.bind(bootstrap));
        Channel<Buffer> channel = probe.channel();
        assertThat(await(rig.loop().submit(() -> channel.getOption(TCP_NOTSENT_LOWAT))))
                .isEqualTo(4096);
        Rig.expectIdle(rig.loop());
        // The kernel may overshoot by one segment. Without the option it would fill the send buffer.
        assertThat(large.size() - channel.queuedBytes()).isLessThan(200_000);
        assertThat(Bytes.copyOf(peer.read(large.size()))).isEqualTo(large);
    }

    @OnEachTransport
    void fastOpenIsRefusedWhereItIsLacking(Rig rig) throws Exception {
        var server = rig.server().option(TCP_FASTOPEN, 16).childPipeline(p -> p.handle(Channel::write));
        if (Features.isNativeOnLinux(rig)) {
            rig.connect(rig.bind(server)).expectEcho("an ordinary client");
            return;
        }
        assertThatThrownBy(() -> rig.bind(server)).hasMessageContaining("no option TCP_FASTOPEN");
        assertThatThrownBy(() -> FastOpen.connect(rig, rig.listen().getLocalAddress(), FastOpen.probe(rig)))
                .hasMessageContaining("no option TCP_FASTOPEN_CONNECT");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void fastOpenCarriesTheFirstWriteAndNeverLosesIt() throws Exception {
        Features.expectPassedOnEach(LoopbackNamespace.run("echo 3 >/proc/sys/net/ipv4/tcp_fastopen", FastOpen.class));
    }

    public static final class FastOpen {
        private FastOpen() {}

        public static void main(String[] arguments) throws Throwable {
            Features.runInNamespace(rig -> {
                Server server =
                        rig.bind(rig.server().option(TCP_FASTOPEN, 16).childPipeline(p -> p.handle(Channel::write)));
                // The first connection fetches the cookie, which serves for every port of the host.
                var _ = echo(rig, server, 5);
                assertThat(echo(rig, server, 5).fastOpen()).isTrue();
                assertThat(echo(rig, server, 500_000).fastOpen()).isTrue();
                aFileMayComeFirst(rig, server);
                anEndBeforeAnyWriteFails(rig, server);
                await(server.close());
                aRefusalFailsTheFirstWrite(rig, server.localAddress());
                aCloseWaitsForASlowHandshake(rig);
            });
        }

        static Probe<Buffer, Buffer> probe(Rig rig) {
            return new Probe<>(rig.loop());
        }

        static Channel<Buffer> connect(Rig rig, SocketAddress server, Probe<Buffer, Buffer> probe) throws Exception {
            return await(rig.client()
                    .option(TCP_FASTOPEN_CONNECT, true)
                    .<Buffer>pipeline(p -> p.handle(probe))
                    .connect(server));
        }

        private static TcpInfo echo(Rig rig, Server server, int size) throws Exception {
            var probe = probe(rig);
            Channel<Buffer> channel = connect(rig, server.localAddress(), probe);
            channel.write(new Buffer().write(Samples.bytes(size)));
            probe.expectBytes(Samples.bytes(size));
            return info(channel);
        }

        private static void aFileMayComeFirst(Rig rig, Server server) throws Exception {
            Path file = Files.writeString(Files.createTempFile("fast-open", ".txt"), "a file");
            try {
                var probe = probe(rig);
                await(connect(rig, server.localAddress(), probe).sendFile(file, 0, 6));
                probe.expectBytes(Bytes.of("a file"));
            } finally {
                Files.delete(file);
            }
        }

        private static void anEndBeforeAnyWriteFails(Rig rig, Server server) throws Exception {
            Channel<Buffer> ended = connect(rig, server.localAddress(), probe(rig));
            var _ = ended.shutdownOutput();
            assertThatThrownBy(() -> await(ended.closeFuture())).hasMessageContaining("with the first write");
            await(connect(rig, server.localAddress(), probe(rig)).close());
        }

        private static void aRefusalFailsTheFirstWrite(Rig rig, SocketAddress closed) throws Exception {
            Channel<Buffer> channel = connect(rig, closed, probe(rig));
            assertThatThrownBy(() -> await(channel.writeAndFlush(new Buffer().write(Bytes.of("anybody?")))))
                    .hasMessageContaining("Connection refused");
        }

        /** The full backlog drops the SYN, so the handshake takes until that is sent again. */
        private static void aCloseWaitsForASlowHandshake(Rig rig) throws Exception {
            var listener = rig.own(ServerSocketChannel.open())
                    .bind(new InetSocketAddress(InetAddress.ofLiteral(Rig.HOST), 0), 1);
            int ahead = rig.fillBacklog(listener.getLocalAddress());
            Channel<Buffer> channel = connect(rig, listener.getLocalAddress(), probe(rig));
            var sent = channel.writeAndFlush(new Buffer().write(Bytes.of("last words")));
            var closed = channel.close();
            Rig.expectIdle(rig.loop());
            assertThat(sent.isDone()).isFalse();
            for (int i = 0; i < ahead; i++) {
                rig.accept(listener).close();
            }
            try (Peer peer = rig.accept(listener)) {
                assertThat(new String(peer.readAll(), UTF_8)).isEqualTo("last words");
            }
            await(closed);
        }
    }
}
