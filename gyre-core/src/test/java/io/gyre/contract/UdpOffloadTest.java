package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.transport.TransportOptions.UDP_GRO;
import static io.gyre.transport.TransportOptions.UDP_GSO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Datagram;
import io.gyre.channel.UdpBootstrap;
import io.gyre.channel.UdpChannel;
import io.gyre.channel.UdpHandler;
import io.gyre.transport.LoopbackNamespace;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class UdpOffloadTest {
    private static UdpBootstrap udp(Rig rig, UdpHandler handler) {
        return new UdpBootstrap().group(rig.group()).handler(handler);
    }

    private static UdpChannel sender(Rig rig, UdpHandler handler) throws Exception {
        return await(udp(rig, handler).option(UDP_GSO, true).bind(Rig.HOST, 0));
    }

    /** Queues them in one turn, so that they leave in one batch. */
    private static void sendTogether(UdpChannel from, List<Bytes> payloads, InetSocketAddress to) throws Exception {
        await(from.loop().submit(() -> payloads.forEach(payload -> from.send(payload, to))));
        await(from.flush());
    }

    private static void expect(UdpTest.Tracer tracer, List<Bytes> payloads, UdpChannel from) throws Exception {
        for (Bytes payload : payloads) {
            tracer.trace.expect(new Datagram(payload, from.localAddress(), false));
        }
    }

    private static Bytes random(Random random, int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return Bytes.copyOf(bytes);
    }

    @OnEachTransport
    void everyDatagramKeepsItsBoundsItsTargetAndItsPlace(Rig rig) throws Exception {
        if (!Features.isNativeOnLinux(rig)) {
            for (SocketOption<Boolean> option : List.of(UDP_GSO, UDP_GRO)) {
                assertThatThrownBy(() -> await(
                                udp(rig, (_, _) -> {}).option(option, true).bind(Rig.HOST, 0)))
                        .hasMessageContainingAll(option.name(), rig.transport().name());
            }
            return;
        }
        var joining = new UdpTest.Tracer(rig);
        var plain = new UdpTest.Tracer(rig);
        UdpChannel sender = sender(rig, (_, _) -> {});
        UdpChannel withGro = await(udp(rig, joining).option(UDP_GRO, true).bind(Rig.HOST, 0));
        UdpChannel without = await(udp(rig, plain).bind(Rig.HOST, 0));
        Random random = new Random(1);
        int[] sizes = {0, 1, 64, 65, 1200};
        for (int round = 0; round < 40; round++) {
            List<Bytes> payloads = new ArrayList<>();
            while (payloads.size() < 70) {
                int size = sizes[random.nextInt(sizes.length)];
                for (int run = 1 + random.nextInt(round % 2 == 0 ? 3 : 70); run > 0 && payloads.size() < 70; run--) {
                    payloads.add(random(random, size));
                }
            }
            await(rig.loop().submit(() -> {
                payloads.forEach(payload -> sender.send(payload, withGro.localAddress()));
                payloads.reversed().forEach(payload -> sender.send(payload, without.localAddress()));
            }));
            expect(joining, payloads, sender);
            expect(plain, payloads.reversed(), sender);
        }
    }

    /** Apart, each datagram would cost the receive buffer hundreds of bytes, and most would be dropped. */
    @OnEachTransport
    void aRunCrossesTheKernelAsOneAndIsCutToTheLimitOneByOne(Rig rig) throws Exception {
        assumeTrue(Features.isNativeOnLinux(rig), "needs epoll or io_uring");
        var tracer = new UdpTest.Tracer(rig);
        UdpChannel sender = sender(rig, (_, _) -> {});
        UdpChannel receiver = await(udp(rig, tracer)
                .option(UDP_GRO, true)
                .option(StandardSocketOptions.SO_RCVBUF, 4096)
                .maxDatagramBytes(3)
                .bind(Rig.HOST, 0));
        List<Bytes> payloads = new ArrayList<>(Collections.nCopies(63, Bytes.of("long")));
        payloads.add(Bytes.of("end"));
        receiver.pause();
        sendTogether(sender, payloads, receiver.localAddress());
        receiver.resume();
        for (int i = 0; i < 63; i++) {
            tracer.trace.expect(new Datagram(Bytes.of("lon"), sender.localAddress(), true));
        }
        tracer.trace.expect(new Datagram(Bytes.of("end"), sender.localAddress(), false));
    }

    @OnEachTransport
    void eachDatagramOfARunThatCannotBeSentIsReported(Rig rig) throws Exception {
        assumeTrue(Features.isNativeOnLinux(rig), "needs epoll or io_uring");
        var tracer = new UdpTest.Tracer(rig);
        UdpChannel sender = sender(rig, tracer);
        List<Bytes> payloads = Collections.nCopies(3, Bytes.of("same"));
        sendTogether(sender, payloads, new InetSocketAddress(InetAddress.ofLiteral(Rig.HOST), 0));
        for (int i = 0; i < 3; i++) {
            assertThat(tracer.trace.next()).isInstanceOf(SocketException.class);
        }
        sendTogether(sender, payloads, sender.localAddress());
        expect(tracer, payloads, sender);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void datagramsThatNeedFragmentsLeaveOneByOne() throws Exception {
        Features.expectPassedOnEach(LoopbackNamespace.run("ip link set lo mtu 1500", SmallMtu.class));
    }

    public static final class SmallMtu {
        private SmallMtu() {}

        public static void main(String[] arguments) throws Throwable {
            Features.runInNamespace(rig -> {
                var tracer = new UdpTest.Tracer(rig);
                UdpChannel channel = sender(rig, tracer);
                for (int size : new int[] {3000, 2000, 1400, 3000}) {
                    List<Bytes> payloads = Collections.nCopies(5, Samples.bytes(size));
                    sendTogether(channel, payloads, channel.localAddress());
                    expect(tracer, payloads, channel);
                }
            });
        }
    }
}
