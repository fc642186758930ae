package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Datagram;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.channel.UdpBootstrap;
import io.gyre.channel.UdpChannel;
import io.gyre.channel.UdpHandler;
import java.io.IOException;
import java.net.BindException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.net.StandardSocketOptions;
import java.util.concurrent.atomic.AtomicBoolean;

class UdpTest {
    /** Traces datagrams, errors, writability and the close. */
    static class Tracer implements UdpHandler {
        final Trace trace;

        Tracer(Rig rig) {
            trace = new Trace(rig.newGroup(1).next());
        }

        @Override
        public void onMessage(UdpChannel channel, Datagram datagram) {
            trace.add(datagram);
        }

        @Override
        public void onWritable(UdpChannel channel) {
            trace.add("writable");
        }

        @Override
        public void onError(UdpChannel channel, Throwable error) {
            trace.add(error);
        }

        @Override
        public void onClose(UdpChannel channel, Throwable cause) {
            trace.add(cause == null ? "closed" : cause);
        }
    }

    /** The far end: a blocking JDK socket. */
    private record Far(DatagramSocket socket) {
        static Far open(Rig rig) throws IOException {
            var socket = rig.own(new DatagramSocket(new InetSocketAddress(InetAddress.ofLiteral(Rig.HOST), 0)));
            socket.setSoTimeout((int) Rig.PATIENCE.toMillis());
            return new Far(socket);
        }

        InetSocketAddress address() {
            return (InetSocketAddress) socket.getLocalSocketAddress();
        }

        Datagram send(Bytes payload, UdpChannel to) throws IOException {
            socket.send(new DatagramPacket(payload.toByteArray(), payload.size(), to.localAddress()));
            return new Datagram(payload, address(), false);
        }

        Bytes receive() throws IOException {
            var packet = new DatagramPacket(new byte[65_535], 65_535);
            socket.receive(packet);
            return Bytes.copyOf(packet.getData(), 0, packet.getLength());
        }
    }

    private static UdpBootstrap udp(Rig rig, UdpHandler handler) {
        return new UdpBootstrap().group(rig.group()).handler(handler);
    }

    private static UdpChannel bind(UdpBootstrap bootstrap) throws Exception {
        return await(bootstrap.bind(Rig.HOST, 0));
    }

    @OnEachTransport
    void aBoundChannelAnswersEachSenderAtAnySize(Rig rig) throws Exception {
        UdpChannel echo = bind(udp(rig, (channel, datagram) -> channel.send(datagram.payload(), datagram.sender())));
        for (int size : new int[] {0, 1, 1500, 65_507}) {
            Far far = Far.open(rig);
            far.send(Samples.bytes(size), echo);
            assertThat(far.receive()).isEqualTo(Samples.bytes(size));
        }
        assertThatThrownBy(() -> echo.send(Bytes.EMPTY)).hasMessageContaining("needs a target");
        assertThatThrownBy(() -> await(udp(rig, (_, _) -> {}).bind(echo.localAddress())))
                .isInstanceOf(BindException.class);
    }

    @OnEachTransport
    void aConnectedChannelHearsItsPeerAlone(Rig rig) throws Exception {
        var tracer = new Tracer(rig);
        Far peer = Far.open(rig);
        Far stranger = Far.open(rig);
        UdpChannel channel = await(udp(rig, tracer).connect(peer.address()));
        assertThat(channel.remoteAddress()).isEqualTo(peer.address());
        channel.send(Bytes.of("hello"));
        assertThat(peer.receive()).isEqualTo(Bytes.of("hello"));
        stranger.send(Bytes.of("noise"), channel);
        tracer.trace.expect(peer.send(Bytes.of("reply"), channel));
        assertThatThrownBy(() -> channel.send(Bytes.EMPTY, stranger.address())).hasMessageContaining("is connected");
    }

    @OnEachTransport
    void aDatagramOverTheLimitArrivesMarkedAsTruncated(Rig rig) throws Exception {
        var tracer = new Tracer(rig);
        UdpChannel channel = bind(udp(rig, tracer).maxDatagramBytes(4));
        Far far = Far.open(rig);
        tracer.trace.expect(far.send(Bytes.of("four"), channel));
        far.send(Bytes.of("fives"), channel);
        tracer.trace.expect(new Datagram(Bytes.of("five"), far.address(), true));
    }

    @OnEachTransport
    void aClosedPortIsReportedAndCostsNoLaterDatagram(Rig rig) throws Exception {
        var tracer = new Tracer(rig);
        Far far = Far.open(rig);
        // Connected elsewhere, it refuses the channel's datagrams and keeps its port from anybody else.
        far.socket.connect(Far.open(rig).address());
        UdpChannel channel = await(udp(rig, tracer).connect(far.address()));
        channel.send(Bytes.of("1"));
        assertThat(tracer.trace.next()).isInstanceOf(PortUnreachableException.class);

        // Paused, it learns of the next refusal only when it sends again.
        channel.pause();
        for (int i = 0; i < 3; i++) {
            channel.send(Bytes.of("2"));
            await(channel.flush());
        }
        assertThat(tracer.trace.next()).isInstanceOf(PortUnreachableException.class);
        until("all four count as sent", () -> rig.loop().stats().bytesSent() == 4);
    }

    @OnEachTransport
    void aDatagramThatCannotBeSentIsReportedAndNotCounted(Rig rig) throws Exception {
        var tracer = new Tracer(rig);
        UdpChannel channel = bind(udp(rig, tracer));
        Far far = Far.open(rig);
        await(rig.loop().submit(() -> {
            channel.send(Bytes.of("a"), far.address());
            channel.send(Samples.bytes(70_000), far.address());
            channel.send(
                    Bytes.of("wrong family"),
                    new InetSocketAddress(
                            InetAddress.ofLiteral("::1"), far.address().getPort()));
            channel.send(Bytes.of("b"), far.address());
        }));
        assertThat(far.receive()).isEqualTo(Bytes.of("a"));
        assertThat(far.receive()).isEqualTo(Bytes.of("b"));
        assertThat(tracer.trace.next()).isInstanceOf(IOException.class);
        assertThat(tracer.trace.next()).isInstanceOf(Exception.class);
        await(channel.close());
        until("the close is counted", () -> rig.loop().stats().channels() == 0);
        assertThat(rig.loop().stats().bytesSent()).isEqualTo(2);
    }

    @OnEachTransport
    void aHandlerThatThrowsIsLoggedAndTheChannelServesOn(Rig rig) throws Exception {
        UdpChannel channel =
                bind(udp(rig, (self, datagram) -> self.send(datagram.payload().slice(0, 1), datagram.sender())));
        Far far = Far.open(rig);
        far.send(Bytes.EMPTY, channel);
        far.send(Bytes.of("ok"), channel);
        assertThat(far.receive()).isEqualTo(Bytes.of("o"));
        assertThat(rig.logged())
                .singleElement()
                .matches(entry -> entry.getThrown() instanceof IndexOutOfBoundsException);
    }

    @OnEachTransport
    void aPauseIsExactToTheDatagram(Rig rig) throws Exception {
        var tracer = new Tracer(rig) {
            @Override
            public void onOpen(UdpChannel channel) {
                channel.pause();
            }

            @Override
            public void onMessage(UdpChannel channel, Datagram datagram) {
                channel.pause();
                super.onMessage(channel, datagram);
            }
        };
        UdpChannel channel = bind(udp(rig, tracer));
        Far far = Far.open(rig);
        for (int i = 0; i < 3; i++) {
            far.send(Bytes.of("" + i), channel);
        }
        for (int i = 0; i < 3; i++) {
            await(channel.flush());
            tracer.trace.expectNothing();
            channel.resume();
            tracer.trace.expect(new Datagram(Bytes.of("" + i), far.address(), false));
        }
    }

    @OnEachTransport
    void aFullQueueIsNotWritableUntilItHasDrained(Rig rig) throws Exception {
        var tracer = new Tracer(rig);
        UdpChannel channel = bind(udp(rig, tracer).limits(Limits.DEFAULT.withWaterMarks(0, 1000)));
        Far far = Far.open(rig);
        assertThat(await(rig.loop()
                        .submit(() -> channel.send(Samples.bytes(1001), far.address()) && !channel.isWritable())))
                .isTrue();
        tracer.trace.expect("writable");
        assertThat(channel.isWritable()).isTrue();
        tracer.trace.expect(far.send(Bytes.of("reading again"), channel));
    }

    @OnEachTransport
    void aProducerThatNeverStopsLeavesTheLoopTimeForOthers(Rig rig) throws Exception {
        Far far = Far.open(rig);
        var stop = new AtomicBoolean();
        var _ = await(udp(rig, new Tracer(rig) {
                    @Override
                    public void onOpen(UdpChannel channel) {
                        onWritable(channel);
                    }

                    @Override
                    public void onWritable(UdpChannel channel) {
                        while (channel.isWritable() && !stop.get()) {
                            channel.send(Bytes.EMPTY);
                        }
                    }
                })
                .limits(Limits.DEFAULT.withWaterMarks(0, 1000))
                .connect(far.address()));
        try {
            far.receive();
            rig.connect(rig.serve(pipeline -> pipeline.handle((channel, in) -> channel.write(in))))
                    .expectEcho("served");
        } finally {
            stop.set(true);
        }
    }

    @OnEachTransport
    void evenEmptyDatagramsMeetTheQueueLimit(Rig rig) throws Exception {
        UdpChannel channel = bind(udp(rig, (_, _) -> {}).limits(Limits.DEFAULT.withMaxQueuedBytes(1000)));
        Far far = Far.open(rig);
        int taken = await(rig.loop().submit(() -> {
            int count = 0;
            while (count < 1000 && channel.send(Bytes.EMPTY, far.address())) {
                count++;
            }
            return count;
        }));
        assertThat(taken).isBetween(1, 999);
        assertThatThrownBy(() -> await(channel.closeFuture()))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("maxQueuedBytes");
    }

    @OnEachTransport
    void aCloseSendsWhatWasQueuedInOrder(Rig rig) throws Exception {
        var tracer = new Tracer(rig);
        Far far = Far.open(rig);
        UdpChannel channel = await(udp(rig, tracer).connect(far.address()));
        for (int i = 0; i < 100; i++) {
            channel.send(Bytes.of("" + i));
        }
        var closed = channel.close();
        assertThat(channel.send(Bytes.of("late"))).isFalse();
        for (int i = 0; i < 100; i++) {
            assertThat(far.receive()).isEqualTo(Bytes.of("" + i));
        }
        await(closed);
        tracer.trace.expect("closed");
        assertThatThrownBy(() -> await(channel.flush())).hasMessageContaining("closed");
    }

    @OnEachTransport
    void aShutdownClosesItAndAnOptionThatItLacksFailsTheBind(Rig rig) throws Exception {
        var tracer = new Tracer(rig);
        assertThatThrownBy(() -> bind(udp(rig, tracer).option(StandardSocketOptions.TCP_NODELAY, true)))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContaining("TCP_NODELAY");
        UdpChannel channel = bind(udp(rig, tracer));
        await(rig.group().shutdownGracefully());
        tracer.trace.expect("closed");
        assertThat(channel.send(Bytes.EMPTY, channel.localAddress())).isFalse();
    }
}
