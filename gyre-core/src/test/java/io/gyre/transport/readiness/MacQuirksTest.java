package io.gyre.transport.readiness;

import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Bytes;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.PacketSocket.Packet;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.PacketProbe;
import io.gyre.transport.Rig;
import io.gyre.transport.TestTransports;
import io.gyre.transport.Transport;
import io.gyre.transport.internal.Networks;
import io.gyre.transport.socket.Failures;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.SocketRole;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketException;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Failures that only macOS has, injected into the real calls. */
class MacQuirksTest {
    private int sendsToRefuse;

    static Stream<Transport> transports() {
        return TestTransports.real().stream().filter(each -> Networks.of(each) instanceof ReadinessNetwork);
    }

    /** Calls through to the real thing, except where the predicate takes the method's name. */
    private static <T> T failing(Class<T> type, T real, Predicate<String> fails, String reason) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                    if (fails.test(method.getName())) {
                        throw Failures.restate(method.getName(), null, new IOException(reason));
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    private Transport shortOfBuffers(Transport transport) {
        ReadinessNetwork real = (ReadinessNetwork) Networks.of(transport);
        return Networks.transport(new ReadinessNetwork() {
            @Override
            protected RawSocket copy(int descriptor, SocketRole role) {
                throw new UnsupportedOperationException();
            }

            @Override
            protected RawSocket open(ProtocolFamily family, SocketRole role) throws IOException {
                return real.open(family, role);
            }

            @Override
            protected Poller newPoller() throws IOException {
                return real.newPoller();
            }

            @Override
            protected Transfers newTransfers(SegmentPool pool) {
                Predicate<String> refused = name -> name.startsWith("send") && sendsToRefuse-- > 0;
                return failing(Transfers.class, real.newTransfers(pool), refused, "No buffer space available");
            }

            @Override
            public String name() {
                return real.name();
            }

            @Override
            public ProtocolFamily widestFamily() {
                return INET;
            }
        });
    }

    @ParameterizedTest
    @MethodSource("transports")
    void aSendThatFindsNoBuffersIsRepeatedWithoutAnEventAndWithoutSpinning(Transport transport) throws IOException {
        try (Rig rig = new Rig(shortOfBuffers(transport))) {
            Rig.Pair pair = rig.pair();
            rig.settle();
            sendsToRefuse = 5;
            pair.ours().send(Rig.pattern(10));
            int turns = 0;
            for (; pair.ours().unsent > 0; turns++) {
                rig.turn(Long.MAX_VALUE);
            }
            assertThat(turns).isBetween(5, 15);
            assertThat(rig.read(pair.peer(), 10)).isEqualTo(Rig.pattern(10));

            PacketProbe packets = new PacketProbe(rig, INET, Rig.ANY_PORT);
            sendsToRefuse = 3;
            Packet packet = new Packet(Bytes.copyOf(new byte[1]), (InetSocketAddress) packets.socket.localAddress());
            assertThat(packets.socket.send(List.of(packet))).isZero();
            rig.until(() -> packets.events.contains("received"));
            assertThat(packets.failures).isEmpty();
        }
    }

    @Test
    void anOptionIsIgnoredOnlyIfTheConnectionRefusesThemAll() throws IOException {
        RawSocket real = ((ReadinessNetwork) Networks.of(Transport.named("nio"))).open(INET, SocketRole.STREAM);
        try {
            int[] refusalsLeft = {0};
            Predicate<String> refused = name -> name.equals("setOption") && refusalsLeft[0]-- > 0;
            StreamSocket socket = ReadyStream.accepted(failing(RawSocket.class, real, refused, "Invalid argument"));

            refusalsLeft[0] = 1;
            assertThatThrownBy(() -> socket.setOption(TCP_NODELAY, true)).isInstanceOf(SocketException.class);
            refusalsLeft[0] = Integer.MAX_VALUE;
            socket.setOption(TCP_NODELAY, true);
            assertThat(socket.getOption(TCP_NODELAY)).isFalse();
        } finally {
            real.close();
        }
    }
}
