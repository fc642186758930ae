package io.gyre.contract;

import static io.gyre.contract.Probe.Life.CLOSED;
import static io.gyre.contract.Rig.HOST;
import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.io.TempDir;

/** Listening, accepting and placing connections. */
class ServerTest {
    private record Unknown(String name, Class<Integer> type) implements SocketOption<Integer> {
        @Override
        public String toString() {
            return name;
        }
    }

    static final SocketOption<Integer> UNKNOWN_OPTION = new Unknown("SO_UNHEARD_OF", Integer.class);

    static void assumeIpv6() throws IOException {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddress.ofLiteral("::1")) != null, "no IPv6 loopback");
    }

    private static ServerBootstrap echo(ServerBootstrap bootstrap) {
        return bootstrap.childPipeline(p -> p.handle(Channel::write));
    }

    /** Echoes over several connections, and returns the loops that served them. */
    private static Set<EventLoop> loopsServing(Rig rig, ServerBootstrap bootstrap, int connections) throws Exception {
        Set<EventLoop> loops = ConcurrentHashMap.newKeySet();
        Server server = rig.bind(bootstrap.childPipeline(p -> p.handle((channel, bytes) -> {
            assertThat(EventLoop.current()).isSameAs(channel.loop());
            loops.add(channel.loop());
            channel.write(bytes);
        })));
        for (int i = 0; i < connections; i++) {
            rig.connect(server).expectEcho("peer " + i);
        }
        assertThat(server.connections()).isEqualTo(connections);
        return loops;
    }

    @OnEachTransport
    void oneThreadAcceptsAndServes(Rig rig) throws Exception {
        assertThat(loopsServing(rig, rig.server(), 4)).containsExactly(rig.loop());
    }

    @OnEachTransport
    void oneGroupAcceptsAndServes(Rig rig) throws Exception {
        EventLoopGroup group = rig.newGroup(3);
        assertThat(loopsServing(rig, new ServerBootstrap().group(group), 6)).containsExactlyInAnyOrderElementsOf(group);
    }

    @OnEachTransport
    void aBossAcceptsAndOnlyWorkersServe(Rig rig) throws Exception {
        EventLoopGroup workers = rig.newGroup(2);
        assertThat(loopsServing(rig, new ServerBootstrap().group(rig.group(), workers), 4))
                .containsExactlyInAnyOrderElementsOf(workers);
    }

    @OnEachTransport
    void eachLoopCanHaveAListenerOfItsOwn(Rig rig) throws Exception {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "only Linux spreads connections over listeners");
        EventLoopGroup group = rig.newGroup(2);
        // The kernel hashes, so all on one listener has a chance of one in 2^39.
        assertThat(loopsServing(rig, new ServerBootstrap().group(group).listenerPerLoop(true), 40))
                .containsExactlyInAnyOrderElementsOf(group);
    }

    @OnEachTransport
    void closingFreesThePortOfEveryListener(Rig rig) throws Exception {
        Server server =
                rig.bind(echo(new ServerBootstrap().group(rig.newGroup(3)).listenerPerLoop(true)));
        await(server.close());
        await(echo(rig.server()).bind(server.localAddress()));
    }

    private static void expectEchoAt(Rig rig, SocketAddress address) throws Exception {
        var accepted = new Trace(rig.loop());
        Server server = await(rig.server()
                .childPipeline(p -> {
                    Channel<Buffer> channel = p.handle(Channel::write);
                    accepted.add(channel.localAddress());
                    return channel;
                })
                .bind(address));
        rig.connect(server).expectEcho("from the JDK");
        accepted.expect(server.localAddress());

        var client = new Probe<Buffer, Buffer>(rig.loop());
        Channel<Buffer> channel =
                await(rig.client().pipeline(p -> p.handle(client)).connect(server.localAddress()));
        channel.write(new Buffer().write(Samples.bytes(100_000)));
        var _ = channel.shutdownOutput();
        client.expectBytes(Samples.bytes(100_000));
        client.expect(Probe.Life.END, CLOSED);
        assertThat(channel.remoteAddress()).isEqualTo(server.localAddress());
        await(server.close());
    }

    @OnEachTransport
    void servesIpv4(Rig rig) throws Exception {
        expectEchoAt(rig, new InetSocketAddress(InetAddress.ofLiteral(HOST), 0));
    }

    @OnEachTransport
    void servesIpv6(Rig rig) throws Exception {
        assumeIpv6();
        expectEchoAt(rig, new InetSocketAddress(InetAddress.ofLiteral("::1"), 0));
    }

    @OnEachTransport
    void servesAUnixSocketAndCanRestartOnIt(Rig rig, @TempDir Path directory) throws Exception {
        expectEchoAt(rig, UnixDomainSocketAddress.of(directory.resolve("s")));
        expectEchoAt(rig, UnixDomainSocketAddress.of(directory.resolve("s")));
    }

    @OnEachTransport
    void aPortIsFreeAsSoonAsItsServerHasClosed(Rig rig) throws Exception {
        ServerBootstrap bootstrap = echo(rig.server());
        Server server = rig.bind(bootstrap);
        SocketAddress address = server.localAddress();
        Peer earlier = rig.connect(server);
        earlier.expectEcho("before");
        for (int i = 0; i < 1000; i++) {
            server.close().sync();
            server = bootstrap.bind(address).sync();
        }
        earlier.expectEcho("closing a server leaves its connections open");
        rig.connect(server).expectEcho("after");
    }

    @OnEachTransport
    void aPortInUseIsABindExceptionThatNamesIt(Rig rig) throws Exception {
        var taken = (InetSocketAddress) rig.listen().getLocalAddress();
        assertThatThrownBy(() -> await(echo(rig.server()).bind(taken)))
                .isInstanceOf(BindException.class)
                .hasMessageContaining(":" + taken.getPort());
    }

    @OnEachTransport
    void bindingOnAGroupThatHasEndedFails(Rig rig) throws Exception {
        ServerBootstrap bootstrap = echo(rig.server());
        await(rig.group().shutdownGracefully());
        assertThatThrownBy(() -> rig.bind(bootstrap)).isInstanceOf(RejectedExecutionException.class);
    }

    @OnEachTransport
    void optionsReachTheSocketAndNoDelayIsTheDefault(Rig rig) throws Exception {
        var probe = new Probe<Buffer, Buffer>(rig.loop());
        rig.connect(rig.bind(rig.server()
                .childOption(StandardSocketOptions.SO_KEEPALIVE, true)
                .childPipeline(p -> p.handle(probe))));
        Channel<Buffer> channel = probe.channel();

        assertThat(await(rig.loop().submit(() -> {
                    boolean byDefault = channel.getOption(StandardSocketOptions.TCP_NODELAY);
                    channel.setOption(StandardSocketOptions.TCP_NODELAY, false);
                    return List.of(
                            channel.getOption(StandardSocketOptions.SO_KEEPALIVE),
                            byDefault,
                            channel.getOption(StandardSocketOptions.TCP_NODELAY));
                })))
                .containsExactly(true, true, false);
        assertThatThrownBy(() -> channel.getOption(StandardSocketOptions.TCP_NODELAY))
                .hasMessageContaining("on the channel's loop");
        await(channel.close());
        assertThatThrownBy(() -> await(rig.loop().submit(() -> channel.getOption(StandardSocketOptions.TCP_NODELAY))))
                .isInstanceOf(ClosedChannelException.class);
    }

    @OnEachTransport
    void anOptionThatTheTransportLacksFailsTheBindAndNamesBoth(Rig rig) {
        for (ServerBootstrap bootstrap :
                List.of(rig.server().option(UNKNOWN_OPTION, 1), rig.server().childOption(UNKNOWN_OPTION, 1))) {
            assertThatThrownBy(() -> rig.bind(echo(bootstrap)))
                    .isInstanceOf(UnsupportedOperationException.class)
                    .hasMessageContainingAll("SO_UNHEARD_OF", rig.transport().name());
        }
    }

    @OnEachTransport
    void theBacklogIsLargeUnlessItIsSet(Rig rig) throws Exception {
        Server usual = rig.bind(echo(rig.server()));
        Server small = rig.bind(echo(rig.server().backlog(2)));
        // With io_uring the kernel accepts when the loop next enters it, so a held loop takes nothing on any transport.
        try (var _ = new HeldLoop(rig.loop())) {
            for (int i = 0; i < 100; i++) {
                rig.connect(usual);
            }
            assertThat(rig.fillBacklog(small.localAddress())).isBetween(2, 4);
        }
        until("all are accepted", () -> usual.connections() == 100);
    }

    @OnEachTransport
    void acceptingPausesAtMaxConnectionsAndGoesOnWhenOneCloses(Rig rig) throws Exception {
        var open = new AtomicInteger();
        var most = new AtomicInteger();
        Server server = rig.bind(new ServerBootstrap()
                .group(rig.group(), rig.newGroup(2))
                .maxConnections(2)
                .childPipeline(p -> {
                    most.accumulateAndGet(open.incrementAndGet(), Math::max);
                    return p.handle(new Probe<Buffer, Buffer>(rig.loop())
                            .whenMessage(Channel::write)
                            .whenInputEnds(channel -> {
                                open.decrementAndGet();
                                var _ = channel.close();
                            }));
                }));
        List<Peer> peers = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            peers.add(rig.connect(server));
        }
        peers.get(1).expectEcho("the second is served beside the first");
        for (Peer peer : peers) {
            peer.expectEcho("in turn");
            assertThat(server.connections()).isLessThanOrEqualTo(2);
            peer.close();
        }
        assertThat(most).hasValue(2);
    }

    @OnEachTransport
    void anInitializerThatThrowsCostsOnlyItsConnection(Rig rig) throws Exception {
        var count = new AtomicInteger();
        Server server = rig.bind(rig.server().maxConnections(1).childPipeline(p -> {
            if (count.getAndIncrement() == 0) {
                throw new IOException("no pipeline for you");
            }
            return p.handle(Channel::write);
        }));
        assertThatThrownBy(() -> rig.connect(server).read(1)).isInstanceOf(IOException.class);
        rig.connect(server).expectEcho("next");
        assertThat(rig.logged()).singleElement().matches(entry -> entry.getThrown() instanceof IOException);
    }

    @OnEachTransport
    void peersThatResetAreNoLogNoise(Rig rig) throws Exception {
        Server server = rig.bind(echo(rig.server()));
        try (var _ = new HeldLoop(rig.loop())) {
            rig.connect(server).reset();
        }
        Peer peer = rig.connect(server);
        peer.expectEcho("hello");
        peer.reset();
        until("both have closed", () -> server.connections() == 0);
        assertThat(rig.logged()).isEmpty();
    }

    @OnEachTransport
    void theSameErrorOnManyConnectionsIsLoggedOnce(Rig rig) throws Exception {
        Server server = rig.serve(p -> p.handle((_, _) -> {
            throw new IllegalStateException("a bug");
        }));
        for (int i = 0; i < 10; i++) {
            Peer peer = rig.connect(server);
            peer.send("x");
            peer.expectEnd();
        }
        assertThat(rig.logged()).hasSize(1);
    }
}
