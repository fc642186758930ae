package io.gyre.contract;

import static io.gyre.contract.Probe.Life.CLOSED;
import static io.gyre.contract.Probe.Life.SHUTDOWN;
import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Samples.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.LogRecord;

/** Channels on loops that end, in order or not. */
class ShutdownTest {
    private static Probe<Bytes, Bytes> probe(Rig rig) {
        return new Probe<>(rig.newGroup(1).next());
    }

    private static Server serve(Rig rig, Probe<Bytes, Bytes> probe) throws Exception {
        return rig.bind(
                rig.narrowServer().childPipeline(p -> p.add(Codecs.bytes()).handle(probe)));
    }

    @OnEachTransport
    void aGracefulShutdownStopsAcceptingTellsHandlersAndDeliversTheirWrites(Rig rig) throws Exception {
        var probe = probe(rig).whenOpen(Channel::pause).whenShutdown(channel -> channel.write(Bytes.of("bye")));
        Server server = serve(rig, probe);
        Peer peer = rig.connectNarrow(server);
        probe.channel().write(Samples.bytes(MIB));

        LoopFuture<Void> ended = rig.group().shutdownGracefully(Duration.ZERO, Duration.ofHours(1));
        probe.expect(SHUTDOWN);
        await(server.closeFuture());
        assertThatThrownBy(() -> rig.connect(server)).isInstanceOf(ConnectException.class);
        assertThat(ended.isDone()).isFalse();
        assertThat(Bytes.copyOf(peer.read(MIB))).isEqualTo(Samples.bytes(MIB));
        peer.expect("bye");
        peer.expectEnd();
        peer.close();
        probe.expect(CLOSED);
        await(ended);
    }

    @OnEachTransport
    void aChannelThatHasNotDrainedAtTheTimeoutIsAborted(Rig rig) throws Exception {
        var probe = probe(rig);
        rig.connectNarrow(serve(rig, probe));
        LoopFuture<Void> flushed = probe.channel().writeAndFlush(Samples.bytes(MIB));

        await(rig.group().shutdownGracefully(Duration.ZERO, Duration.ofMillis(20)));
        assertThat(flushed.cause()).isInstanceOf(IOException.class).hasMessageContaining("shut down");
        assertThat(probe.channel().closeFuture().cause()).isSameAs(flushed.cause());
    }

    @OnEachTransport
    void aChannelKeptAfterItsGroupHasEndedFailsWritesAndStillCallsListeners(Rig rig) throws Exception {
        var probe = probe(rig);
        rig.connect(serve(rig, probe));
        Channel<Bytes> channel = probe.channel();
        await(rig.group().shutdownGracefully());

        assertThat(channel.write(Bytes.of("x"))).isFalse();
        for (var future : List.of(channel.writeAndFlush(Bytes.of("x")), channel.flush(), channel.whenWritable())) {
            List<Throwable> heard = new ArrayList<>();
            future.addListener(done -> heard.add(done.cause()));
            assertThat(heard).singleElement().isInstanceOf(ClosedChannelException.class);
        }
        assertThat(channel.close().isSuccess()).isTrue();
        assertThat(channel.schedule(() -> {}, Duration.ZERO).isCancelled()).isTrue();
        assertThat(channel.queuedBytes()).isZero();
    }

    @OnEachTransport
    void aLoopThatDiesClosesItsChannelsWithTheCauseAndGetsNoMore(Rig rig) throws Exception {
        var doomed = new AtomicReference<EventLoop>();
        var fatal = new InternalError("the poller broke");
        Transport fragile = Tap.into(rig.transport(), call -> {
            if (call.equals("await") && EventLoop.current() == doomed.get()) {
                throw fatal;
            }
        });
        EventLoopGroup boss = rig.newGroup(builder -> builder.transport(fragile));
        EventLoopGroup workers =
                rig.newGroup(builder -> builder.transport(fragile).threads(4));
        var first = new Probe<Buffer, Buffer>(rig.loop());
        var bootstrap = new ServerBootstrap().group(boss, workers);
        Peer peer = rig.connect(rig.bind(bootstrap.childPipeline(p -> p.handle(first))));
        Channel<Buffer> channel = first.channel();
        Server server = rig.bind(bootstrap.childPipeline(p -> p.handle(Channel::write)));

        channel.loop().execute(() -> doomed.set(channel.loop()));
        first.expect(new Probe.Failed(fatal));
        assertThatThrownBy(() -> await(channel.flush())).isSameAs(fatal);
        assertThatThrownBy(() -> peer.read(1)).isInstanceOf(IOException.class);
        Rig.until("the loop has ended", channel.loop()::isTerminated);
        for (int i = 0; i < 20; i++) {
            rig.connect(server).expectEcho("alive");
        }
        assertThat(rig.logged()).map(LogRecord::getThrown).contains(fatal);
    }
}
