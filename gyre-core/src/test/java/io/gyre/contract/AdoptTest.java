package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Datagram;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.channel.UdpBootstrap;
import io.gyre.channel.UdpChannel;
import io.gyre.codec.Codecs;
import io.gyre.transport.Descriptor;
import io.gyre.transport.TransportOptions;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Sockets that Gyre did not open, and its own after it has let them go. */
@EnabledOnOs(OS.LINUX)
class AdoptTest {
    private static ServerBootstrap signing(Rig rig, String name) {
        return rig.server()
                .childPipeline(p -> p.add(Codecs.lines()).handle((channel, line) -> channel.write(name + " " + line)));
    }

    private static void expectAnswer(Peer peer, String name) throws IOException {
        peer.send("hello\n");
        peer.expect(name + " hello\n");
    }

    /** A copy of the one socket that has been opened since. The JDK does not tell its numbers. */
    private static Descriptor openedSince(Rig rig, Set<String> before) throws IOException {
        Set<String> opened = Descriptors.socketsSince(before);
        assertThat(opened).hasSize(1);
        return rig.own(
                Descriptor.copyOf(Integer.parseInt(opened.iterator().next().replaceAll(" .*", ""))));
    }

    @OnEachTransport
    void aConnectionThatArrivesBetweenTwoServersWaitsForTheSecond(Rig rig, @TempDir Path directory) throws Exception {
        Path path = directory.resolve("s");
        var anyPort = new InetSocketAddress(InetAddress.ofLiteral(Rig.HOST), 0);
        for (SocketAddress wanted : List.of(anyPort, UnixDomainSocketAddress.of(path))) {
            Server old = await(signing(rig, "old").bind(wanted));
            if (!Features.isNative(rig)) {
                assertThatThrownBy(() -> await(old.descriptor())).hasMessageContaining("nio transport has no descr");
                return;
            }
            Peer early = rig.connect(old);
            expectAnswer(early, "old");
            Descriptor listener = rig.own(await(old.descriptor()));
            await(old.close());
            assertThatThrownBy(() -> await(old.descriptor())).isInstanceOf(IOException.class);
            Peer between = rig.connect(old);

            var adopting = signing(rig, "new").adopt(listener);
            listener.close();
            Server next = await(adopting);
            assertThat(next.localAddress()).isEqualTo(old.localAddress());
            expectAnswer(between, "new");
            expectAnswer(rig.connect(next), "new");
            expectAnswer(early, "old");

            await(next.close());
            assertThatThrownBy(() -> rig.connect(next)).isInstanceOf(ConnectException.class);
        }
        assertThat(path).exists();
    }

    /** Each copy gets the number of the last, which epoll refuses unless that one was taken out of its set. */
    @OnEachTransport
    void aBlockingListenerCanBeAdoptedAgainAndAgain(Rig rig) throws Exception {
        ServerBootstrap bootstrap = signing(rig, "adopted");
        Set<String> before = Descriptors.open();
        SocketAddress address = rig.listen().getLocalAddress();
        Descriptor listener = openedSince(rig, before);
        if (!Features.isNative(rig)) {
            assertThatThrownBy(() -> await(bootstrap.adopt(listener))).hasMessageContainingAll("nio", "standardInput");
            return;
        }
        await(await(bootstrap.adopt(listener)).close());
        Server server = await(bootstrap.adopt(listener));
        expectAnswer(rig.connect(address), "adopted");
        await(server.close());
    }

    @OnEachTransport
    void aConnectedSocketBecomesAChannel(Rig rig) throws Exception {
        assumeTrue(Features.isNative(rig), "needs a native transport");
        var probe = new Probe<String, String>(rig.loop()).whenMessage(Channel::write);
        var listener = rig.listen();
        Peer peer = rig.connect(listener.getLocalAddress());
        peer.send("before\n");
        Set<String> before = Descriptors.open();
        Channel<String> channel;
        try (SocketChannel accepted = listener.accept();
                Descriptor connection = openedSince(rig, before)) {
            channel = await(rig.client()
                    .<String>pipeline(p -> p.add(Codecs.lines()).handle(probe))
                    .adopt(connection));
            assertThat(channel.localAddress()).isEqualTo(accepted.getLocalAddress());
        }
        assertThat(channel.remoteAddress()).isEqualTo(peer.socket().getLocalAddress());
        peer.expect("before\n");
        peer.expectEcho("after\n");
        var _ = channel.close();
        peer.expectEnd();
    }

    @OnEachTransport
    void datagramsThatArriveBetweenTwoChannelsWaitForTheSecond(Rig rig) throws Exception {
        assumeTrue(Features.isNative(rig), "needs a native transport");
        var tracer = new UdpTest.Tracer(rig);
        UdpChannel sender =
                await(udp(rig).option(TransportOptions.UDP_GSO, true).bind(Rig.HOST, 0));
        UdpChannel old = await(udp(rig).option(TransportOptions.UDP_GRO, true).bind(Rig.HOST, 0));
        Descriptor socket = rig.own(await(old.descriptor()));
        await(old.close());
        List<Bytes> payloads = List.of(Bytes.of("one"), Bytes.of("two"));
        await(rig.loop().submit(() -> payloads.forEach(payload -> sender.send(payload, old.localAddress()))));
        await(sender.flush());
        // The kernel has joined the two, as the first channel asked, so together they are over this limit.
        UdpChannel next = await(udp(rig).handler(tracer).maxDatagramBytes(3).adopt(socket));
        assertThat(next.localAddress()).isEqualTo(old.localAddress());
        for (Bytes payload : payloads) {
            tracer.trace.expect(new Datagram(payload, sender.localAddress(), false));
        }
    }

    private static UdpBootstrap udp(Rig rig) {
        return new UdpBootstrap().group(rig.group()).handler((_, _) -> {});
    }

    @OnEachTransport
    void aDescriptorOfTheWrongKindIsRefusedAndStaysUsable(Rig rig) throws Exception {
        assumeTrue(Features.isNative(rig), "needs a native transport");
        ServerBootstrap server = signing(rig, "right");
        var client = rig.client().<Buffer>pipeline(p -> p.handle(Channel::write));
        Set<String> before = Descriptors.open();
        rig.own(SocketChannel.open()).bind(new InetSocketAddress(InetAddress.ofLiteral(Rig.HOST), 0));
        Descriptor onlyBound = openedSince(rig, before);
        before = Descriptors.open();
        rig.listen();
        Descriptor listener = openedSince(rig, before);

        assertThatThrownBy(() -> await(server.adopt(onlyBound))).hasMessageContaining("is not a listening stream");
        assertThatThrownBy(() -> await(client.adopt(listener))).hasMessageContaining("is not a connected stream");
        assertThatThrownBy(() -> await(udp(rig).adopt(listener))).hasMessageContaining("is not a bound UDP");
        assertThatThrownBy(() -> await(
                        signing(rig, "").option(TransportOptions.UDP_GRO, true).adopt(listener)))
                .hasMessageContaining("no option UDP_GRO");
        assertThatThrownBy(() -> signing(rig, "").listenerPerLoop(true).adopt(listener))
                .hasMessageContaining("a listener for each loop");
        assertThatThrownBy(() -> Descriptor.copyOf(-1)).hasMessageContaining("Bad file descriptor");

        expectAnswer(rig.connect(await(server.adopt(listener))), "right");
        listener.close();
        assertThatThrownBy(() -> server.adopt(listener)).hasMessage("the descriptor is closed");
    }
}
