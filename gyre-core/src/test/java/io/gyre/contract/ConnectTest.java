package io.gyre.contract;

import static io.gyre.contract.Rig.HOST;
import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.until;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Connector;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Resolver;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;

/** Clients: resolving, racing, deadlines and giving up. */
class ConnectTest {
    private static final InetAddress V4 = InetAddress.ofLiteral(HOST);
    private static final InetAddress V6 = InetAddress.ofLiteral("::1");
    private static final String NAME = "service.test";

    private static Connector<Buffer> silent(Bootstrap bootstrap) {
        return bootstrap.pipeline(p -> p.handle((_, _) -> {}));
    }

    private static Bootstrap resolving(Rig rig, Resolver resolver) {
        return new Bootstrap().group(rig.newGroup(builder -> builder.resolver(resolver)));
    }

    /** An address whose connects hang. */
    private static InetSocketAddress stalled(Rig rig, InetAddress host) throws IOException {
        var listener = rig.own(ServerSocketChannel.open()).bind(new InetSocketAddress(host, 0), 1);
        rig.fillBacklog(listener.getLocalAddress());
        return (InetSocketAddress) listener.getLocalAddress();
    }

    /** An address that the test holds and that refuses connects. */
    private static InetSocketAddress refusing(Rig rig, InetAddress host, int port) throws IOException {
        var bound = rig.own(SocketChannel.open()).bind(new InetSocketAddress(host, port));
        return (InetSocketAddress) bound.getLocalAddress();
    }

    @OnEachTransport
    void aClientTalksToAJdkServerFromTheLoopAndAddressItWasGiven(Rig rig) throws Exception {
        ServerSocketChannel listener = rig.listen();
        EventLoop loop = rig.newGroup(2).next();
        var probe = new Probe<Buffer, Buffer>(loop).whenOpen(channel -> channel.write(new Buffer().writeByte('?')));
        Channel<Buffer> channel = await(new Bootstrap()
                .group(loop)
                .localAddress(new InetSocketAddress(InetAddress.ofLiteral(HOST), 0))
                .pipeline(p -> p.handle(probe))
                .connect(listener.getLocalAddress()));

        Peer peer = rig.accept(listener);
        peer.expect("?");
        peer.send("!");
        peer.close();
        probe.expect(Bytes.of("!"), Probe.Life.END, Probe.Life.CLOSED);
        assertThat(channel.loop()).isSameAs(loop);
        assertThat(channel.localAddress()).isEqualTo(peer.socket().socket().getRemoteSocketAddress());
    }

    @OnEachTransport
    void aRefusalIsAConnectExceptionThatNamesTheAddress(Rig rig) throws Exception {
        InetSocketAddress address = refusing(rig, V4, 0);
        assertThatThrownBy(() -> await(silent(rig.client()).connect(address)))
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining(HOST + ":" + address.getPort());
    }

    @OnEachTransport
    void anOptionThatTheTransportLacksFailsTheConnectAndNamesBoth(Rig rig) throws Exception {
        SocketAddress address = rig.listen().getLocalAddress();
        assertThatThrownBy(() -> await(silent(rig.client().option(ServerTest.UNKNOWN_OPTION, 1))
                        .connect(address)))
                .hasMessageContainingAll("SO_UNHEARD_OF", rig.transport().name());
    }

    @OnEachTransport
    void anInitializerThatThrowsFailsTheConnect(Rig rig) throws Exception {
        SocketAddress address = rig.listen().getLocalAddress();
        var cause = new IOException("no pipeline");
        Connector<Buffer> connector = rig.client().pipeline(_ -> {
            throw cause;
        });
        assertThatThrownBy(() -> await(connector.connect(address))).isSameAs(cause);
    }

    @OnEachTransport
    void aPendingConnectEndsAtItsDeadlineOrACancelOrAShutdownAndLeavesNoSocket(Rig rig) throws Exception {
        InetSocketAddress address = stalled(rig, V4);
        Connector<Buffer> patient = silent(rig.client());
        Set<String> before = Descriptors.open();

        Connector<Buffer> hasty = silent(rig.client().connectTimeout(Duration.ofMillis(10)));
        assertThatThrownBy(() -> await(hasty.connect(address)))
                .isInstanceOf(SocketTimeoutException.class)
                .hasMessageContaining("connectTimeout");
        assertThatThrownBy(() -> await(patient.connect(address).orTimeout(Duration.ofMillis(10))))
                .hasCauseInstanceOf(TimeoutException.class);
        until("the sockets are closed", () -> Descriptors.socketsSince(before).isEmpty());

        LoopFuture<Channel<Buffer>> cancelled = patient.connect(address);
        until("it has a socket", () -> !Descriptors.socketsSince(before).isEmpty());
        assertThat(cancelled.cancel(false)).isTrue();
        until("the socket is closed", () -> Descriptors.socketsSince(before).isEmpty());

        LoopFuture<Channel<Buffer>> abandoned = patient.connect(address);
        await(rig.group().shutdownGracefully(Duration.ZERO, Duration.ofHours(1)));
        assertThat(abandoned.cause()).hasMessageContaining("shutting down");
        assertThat(patient.connect(address).cause()).isInstanceOf(RejectedExecutionException.class);
    }

    @OnEachTransport
    void anAnswerThatComesAfterACancelTheDeadlineOrAShutdownConnectsNothing(Rig rig) throws Exception {
        ServerSocketChannel listener = rig.listen();
        int port = listener.socket().getLocalPort();
        var answer = new CompletableFuture<List<InetAddress>>();
        var asked = new Trace(rig.loop());
        Resolver holding = name -> {
            asked.add(name);
            return answer.minimalCompletionStage();
        };
        EventLoopGroup living = rig.newGroup(builder -> builder.resolver(holding));
        EventLoopGroup ending = rig.newGroup(builder -> builder.resolver(holding));

        var cancelled = silent(new Bootstrap().group(living)).connect(NAME, port);
        var abandoned = silent(new Bootstrap().group(ending)).connect(NAME, port);
        var late = silent(new Bootstrap().group(living).connectTimeout(Duration.ofMillis(10)))
                .connect(NAME, port);
        asked.expect(NAME, NAME, NAME);
        assertThat(cancelled.cancel(false)).isTrue();
        await(ending.shutdownGracefully(Duration.ZERO, Duration.ofHours(1)));
        assertThat(abandoned.cause()).isInstanceOf(ConnectException.class);
        assertThatThrownBy(() -> await(late)).isInstanceOf(SocketTimeoutException.class);

        answer.complete(List.of(V4));
        Channel<Buffer> wanted = await(silent(new Bootstrap().group(living)).connect(NAME, port));
        assertThat(rig.accept(listener).socket().getRemoteAddress()).isEqualTo(wanted.localAddress());
        listener.configureBlocking(false);
        assertThat(listener.accept()).isNull();
    }

    @OnEachTransport
    void anUnknownNameFailsTheConnect(Rig rig) {
        var cause = new UnknownHostException(NAME);
        Connector<Buffer> connector = silent(resolving(rig, _ -> CompletableFuture.failedFuture(cause)));
        assertThatThrownBy(() -> await(connector.connect(NAME, 1))).isSameAs(cause);
    }

    @OnEachTransport
    void ipv4WinsTheRaceWhenIpv6Hangs(Rig rig) throws Exception {
        ServerTest.assumeIpv6();
        int port = stalled(rig, V6).getPort();
        rig.own(ServerSocketChannel.open()).bind(new InetSocketAddress(V4, port));
        Connector<Buffer> connector = silent(resolving(rig, _ -> completedFuture(List.of(V6, V6, V4))));
        Set<String> before = Descriptors.open();

        assertThat(await(connector.connect(NAME, port)).remoteAddress()).isEqualTo(new InetSocketAddress(V4, port));
        until("the loser is closed", () -> Descriptors.socketsSince(before).size() == 1);
    }

    @OnEachTransport
    void aRefusedAddressGivesWayToTheNextAndAllRefusalsAreReported(Rig rig) throws Exception {
        ServerTest.assumeIpv6();
        ServerSocketChannel listener = rig.listen();
        int port = listener.socket().getLocalPort();
        refusing(rig, V6, port);
        Connector<Buffer> connector = silent(resolving(rig, _ -> completedFuture(List.of(V6, V4))));
        assertThat(await(connector.connect(NAME, port)).remoteAddress()).isEqualTo(listener.getLocalAddress());

        int closed = refusing(rig, V4, 0).getPort();
        refusing(rig, V6, closed);
        assertThatThrownBy(() -> await(connector.connect(NAME, closed)))
                .isInstanceOf(ConnectException.class)
                .satisfies(error -> assertThat(error.getSuppressed()).hasSize(1));
    }

    @OnEachTransport
    void aClientGoesOnReadingWhileItsQueueIsFull(Rig rig) throws Exception {
        ServerSocketChannel listener = rig.listen();
        var probe = new Probe<Buffer, Buffer>(rig.loop());
        Channel<Buffer> channel =
                await(rig.client().pipeline(p -> p.handle(probe)).connect(listener.getLocalAddress()));
        Peer peer = rig.accept(listener);
        Bytes piece = Samples.bytes(Samples.MIB);
        await(rig.loop().submit(() -> {
            for (int i = 0; i < 32; i++) {
                channel.write(new Buffer().write(piece));
            }
        }));
        peer.send("x");
        probe.expect(Bytes.of("x"));
        assertThat(channel.isWritable()).isFalse();
    }
}
