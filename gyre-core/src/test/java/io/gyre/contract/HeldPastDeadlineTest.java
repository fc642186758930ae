package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Channel;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import io.gyre.codec.ProxyProtocol;
import io.gyre.contract.Wire.Remote;
import io.gyre.loop.EventLoop;
import io.gyre.tls.TlsServer;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/** A loop that stands still past a deadline does not blame a peer whose bytes came in time. */
class HeldPastDeadlineTest {
    private static final Duration PERIOD = Duration.ofMillis(50);

    /** Runs a step in a task, and then stays in that task until any deadline that the step set has passed. */
    private static <T> T holdAfter(EventLoop loop, Callable<T> step) throws Exception {
        return await(loop.submit(() -> {
            T result = step.call();
            outstay(loop);
            return result;
        }));
    }

    private static void outstay(EventLoop loop) {
        long start = loop.nanoTime();
        Rig.until("the deadline has passed", () -> loop.nanoTime() - start > 2 * PERIOD.toNanos());
    }

    @OnEachTransport
    void aHeartbeatInTheKernelComesBeforeATimeoutOrAScheduledDeadline(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            var probe = new Probe<String, String>(rig.loop()).whenMessage((channel, _) -> {
                channel.setTimeout(Timeout.READ, Duration.ZERO);
                channel.setTimeout(Timeout.IDLE, Duration.ZERO);
            });
            Remote peer = wire.open(rig, p -> p.add(Codecs.lines()).handle(probe));
            wire.expectReady(probe);
            Channel<String> channel = probe.channel();
            holdAfter(rig.loop(), () -> {
                channel.setTimeout(Timeout.READ, PERIOD);
                channel.setTimeout(Timeout.IDLE, PERIOD);
                peer.send("heartbeat\n");
                return channel.schedule(() -> probe.trace().add("deadline"), PERIOD);
            });
            probe.expect("heartbeat", "deadline");
            assertThat(channel.isOpen()).isTrue();
        }
    }

    @OnEachTransport
    void aConnectThatTheKernelFinishedSucceeds(Rig rig) throws Exception {
        var address = rig.listen().getLocalAddress();
        var connector = rig.client().connectTimeout(PERIOD).pipeline(p -> p.handle((_, _) -> {}));
        var connected = holdAfter(rig.loop(), () -> {
            var started = connector.connect(address);
            // This holds the loop again, in case the connect begins in a task of its own.
            rig.loop().execute(() -> outstay(rig.loop()));
            return started;
        });
        assertThat(await(connected).isOpen()).isTrue();
    }

    @OnEachTransport
    void aProxyHeaderInTheKernelIsAccepted(Rig rig) throws Exception {
        var sent = new CompletableFuture<Boolean>();
        Peer peer = rig.connect(rig.serve(p -> {
            Channel<String> channel =
                    p.add(ProxyProtocol.newStage(PERIOD)).add(Codecs.lines()).handle(Channel::write);
            sent.join();
            outstay(p.loop());
            return channel;
        }));
        peer.send("PROXY TCP4 127.0.0.2 127.0.0.1 1 2\r\nhello\n");
        sent.complete(true);
        peer.expect("hello\n");
    }

    @OnEachTransport
    void aClientHelloInTheKernelIsAnswered(Rig rig) throws Exception {
        TlsServer tls = TlsServer.builder(Wire.LOCALHOST.identity())
                .handshakeTimeout(PERIOD)
                .build();
        var sent = new CompletableFuture<Boolean>();
        Peer peer = rig.connect(rig.serve(p -> {
            Channel<String> channel = p.add(tls.newStage()).add(Codecs.lines()).handle(Channel::write);
            sent.join();
            outstay(p.loop());
            return channel;
        }));
        peer.send(Wire.clientHello());
        sent.complete(true);
        assertThat(peer.read(1)).as("the type of a handshake record").containsExactly(22);
    }
}
