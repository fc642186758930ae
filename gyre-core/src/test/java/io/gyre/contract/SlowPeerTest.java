package io.gyre.contract;

import static io.gyre.contract.Probe.Life.CLOSED;
import static io.gyre.contract.Samples.KIB;
import static io.gyre.contract.Samples.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Limits;
import io.gyre.channel.Timeout;
import io.gyre.contract.Wire.Remote;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.io.TempDir;

/** Closes and timeouts against real kernels, with their default socket buffers, which hold megabytes. */
class SlowPeerTest {
    private record Link(Remote peer, Channel<Buffer> channel, Probe<Buffer, Buffer> probe) {
        void write(int length) {
            channel.write(new Buffer().write(Samples.array(length)));
        }

        /** Reads to the end: at first a piece at a time with gaps, and with an acknowledgement for each if asked. */
        Bytes read(int pieces, int piece, Duration gap, boolean chatty) throws IOException {
            var got = new ByteArrayOutputStream();
            for (int i = 0; i < pieces; i++) {
                got.write(peer.in().readNBytes(piece));
                if (chatty) {
                    peer.send("ack");
                }
                LockSupport.parkNanos(gap.toNanos());
            }
            peer.in().transferTo(got);
            peer.tcp().close();
            return Bytes.copyOf(got.toByteArray());
        }
    }

    private static Link link(Rig rig, Wire wire, Limits limits) throws Exception {
        var probe = new Probe<Buffer, Buffer>(rig.loop());
        Remote peer = wire.open(rig, rig.server().childLimits(limits), p -> p.handle(probe));
        wire.expectReady(probe);
        return new Link(peer, probe.channel(), probe);
    }

    /** These cases mostly wait, so they do that side by side. */
    private static void runAll(List<Callable<Object>> cases) throws Exception {
        for (Future<Object> each : cases.stream().map(Rig::inBackground).toList()) {
            each.get();
        }
    }

    @OnEachTransport
    void aCloseOutlastsItsLingerWhileAChattyPeerStillReads(Rig rig) throws Exception {
        List<Callable<Object>> cases = new ArrayList<>();
        for (Wire wire : Wire.values()) {
            Link link = link(rig, wire, Limits.DEFAULT.withCloseLinger(Duration.ofMillis(500)));
            cases.add(() -> {
                link.write(2 * MIB);
                var _ = link.channel.close();
                assertThat(link.read(100, 16 * KIB, Duration.ofMillis(7), true)).isEqualTo(Samples.bytes(2 * MIB));
                link.probe.expect(CLOSED);
                return link;
            });
        }
        runAll(cases);
    }

    @OnEachTransport
    void aSlowDownloadOutlastsEveryTimeout(Rig rig) throws Exception {
        Duration period = Duration.ofMillis(800);
        List<Callable<Object>> cases = new ArrayList<>();
        for (Wire wire : Wire.values()) {
            for (Timeout timeout : new Timeout[] {Timeout.WRITE, Timeout.IDLE, null}) {
                // Encrypting this much is slow, and one timeout shows that progress is seen through TLS.
                if (wire == Wire.TLS && timeout != Timeout.WRITE) {
                    continue;
                }
                Link link = link(rig, wire, Limits.DEFAULT.withCloseTimeout(timeout == null ? period : Rig.PATIENCE));
                cases.add(() -> {
                    link.write(6 * MIB);
                    if (timeout == null) {
                        var _ = link.channel.close();
                    } else {
                        link.channel.setTimeout(timeout, period);
                        link.channel.flush().addListener(_ -> link.channel.close());
                    }
                    // So little is read in a period that the kernel does not report the socket writable.
                    assertThat(link.read(50, 20 * KIB, Duration.ofMillis(20), false))
                            .isEqualTo(Samples.bytes(6 * MIB));
                    link.probe.expect(CLOSED);
                    return link;
                });
            }
        }
        runAll(cases);
    }

    @OnEachTransport
    void aResetThatDestroysTheEndOfTheOutputIsTheClosesCause(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            Link link = link(rig, wire, Limits.DEFAULT.withCloseLinger(Rig.PATIENCE));
            link.write(MIB);
            var _ = link.channel.close();
            link.peer.in().readNBytes(1);
            Rig.expectIdle(rig.loop());
            link.peer.tcp().reset();
            link.probe.expectFailure(SocketException.class);
        }
    }

    @OnEachTransport
    void aPeerThatOnlyTalksCannotHoldACloseUp(Rig rig) throws Exception {
        Link link = link(rig, Wire.PLAIN, Limits.DEFAULT.withCloseTimeout(Duration.ofMillis(100)));
        link.write(8 * MIB);
        var closed = link.channel.close();
        Rig.until("the close gives up", () -> {
            try {
                link.peer.send("still here");
                return false;
            } catch (IOException reset) {
                return true;
            }
        });
        Rig.until("it has closed", closed::isDone);
        assertThat(closed.cause()).isInstanceOf(SocketTimeoutException.class).hasMessageContaining("closeTimeout");
    }

    @OnEachTransport
    void aUnixPeerGetsAllOfItOrTheCloseHasACause(Rig rig, @TempDir Path directory) throws Exception {
        for (boolean reads : new boolean[] {true, false}) {
            var probe = new Probe<Buffer, Buffer>(rig.loop());
            var address = UnixDomainSocketAddress.of(directory.resolve("reads-" + reads));
            Rig.await(rig.server().childPipeline(p -> p.handle(probe)).bind(address));
            Peer peer = rig.connect(address);
            probe.channel().write(new Buffer().write(Samples.array(MIB)));
            var _ = probe.channel().close();
            peer.send("never read");
            if (reads) {
                assertThat(Bytes.copyOf(peer.readAll())).isEqualTo(Samples.bytes(MIB));
                peer.close();
                probe.expect(CLOSED);
            } else {
                peer.close();
                probe.expectFailure(IOException.class);
            }
        }
    }
}
