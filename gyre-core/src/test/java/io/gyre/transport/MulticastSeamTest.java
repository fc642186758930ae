package io.gyre.transport;

import static io.gyre.driver.PacketSocket.Membership.BLOCK;
import static io.gyre.driver.PacketSocket.Membership.JOIN;
import static io.gyre.driver.PacketSocket.Membership.LEAVE;
import static io.gyre.driver.PacketSocket.Membership.UNBLOCK;
import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardProtocolFamily.INET6;
import static java.net.StandardSocketOptions.IP_MULTICAST_IF;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Bytes;
import io.gyre.driver.PacketSocket.Membership;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Multicast runs in a network namespace that has only loopback, so that no datagram can leave the machine. */
@EnabledOnOs(OS.LINUX)
class MulticastSeamTest {
    @Test
    void groupsAndSourcesDecideWhatArrives() throws Exception {
        String printed = LoopbackNamespace.run(Groups.class);
        for (Transport transport : TestTransports.real()) {
            assertThat(printed).contains("passed on " + transport);
        }
    }

    public static final class Groups {
        private static final InetAddress GROUP = InetAddress.ofLiteral("239.1.2.3");
        private static final InetAddress GROUP_6 = InetAddress.ofLiteral("ff02::1234");
        private static final InetAddress SOURCE = InetAddress.ofLiteral("127.0.0.1");

        private final NetworkInterface loopback = NetworkInterface.getByName("lo");
        private final PacketProbe member;
        private final PacketProbe sender;

        private Groups(Rig rig, ProtocolFamily family) throws IOException {
            member = new PacketProbe(rig, family, new InetSocketAddress("0.0.0.0", 0));
            sender = new PacketProbe(rig, family, Rig.ANY_PORT);
            assertThat(sender.socket.getOption(IP_MULTICAST_IF)).isNull();
            sender.socket.setOption(IP_MULTICAST_IF, loopback);
            assertThat(sender.socket.getOption(IP_MULTICAST_IF).getName()).isEqualTo("lo");
        }

        public static void main(String[] arguments) throws IOException {
            assertThat(NetworkInterface.networkInterfaces())
                    .allMatch(via -> via.getName().equals("lo"));
            for (Transport transport : TestTransports.real()) {
                try (Rig rig = new Rig(transport)) {
                    new Groups(rig, INET).joinAndLeave();
                    if (rig.network.widestFamily() == INET6) {
                        Groups dualStack = new Groups(rig, INET6);
                        dualStack.joinAndLeave();
                        dualStack.joinAndLeaveIpv6();
                    }
                }
                System.out.println("passed on " + transport);
            }
        }

        private void joinAndLeave() throws IOException {
            expect(false);
            expectAfter(JOIN, null, true);
            expectAfter(JOIN, null, true);
            expectAfter(BLOCK, SOURCE, false);
            expectAfter(UNBLOCK, SOURCE, true);
            expectAfter(LEAVE, null, false);

            InetAddress other = InetAddress.ofLiteral("127.0.0.2");
            expectAfter(JOIN, other, false);
            expectAfter(JOIN, SOURCE, true);
            expectAfter(LEAVE, SOURCE, false);
            expectAfter(LEAVE, other, false);

            assertThatThrownBy(() -> member.socket.changeMembership(LEAVE, GROUP, loopback, null))
                    .isInstanceOf(SocketException.class)
                    .hasMessageContaining("239.1.2.3");
            assertThatThrownBy(() -> member.socket.changeMembership(JOIN, SOURCE, loopback, null))
                    .hasMessageContaining("not a multicast address");
        }

        // Linux routes no IPv6 multicast over loopback, so the kernel's own table has to be the witness.
        private void joinAndLeaveIpv6() throws IOException {
            Path table = Path.of("/proc/net/igmp6");
            String row = "ff020000000000000000000000001234";
            member.socket.changeMembership(JOIN, GROUP_6, loopback, null);
            assertThat(Files.readString(table)).contains(row);
            member.socket.changeMembership(LEAVE, GROUP_6, loopback, null);
            assertThat(Files.readString(table)).doesNotContain(row);
        }

        private void expectAfter(Membership change, InetAddress source, boolean arrives) throws IOException {
            member.socket.changeMembership(change, GROUP, loopback, source);
            expect(arrives);
        }

        /** A unicast datagram follows the one to the group, so there is no waiting for what should not come. */
        private void expect(boolean arrives) throws IOException {
            int port = member.address().getPort();
            sender.send(Bytes.of("group"), new InetSocketAddress(GROUP, port));
            sender.send(Bytes.of("direct"), new InetSocketAddress(SOURCE, port));
            assertThat(sender.failures).isEmpty();
            List<Bytes> arrived = new ArrayList<>();
            while (arrived.size() < (arrives ? 2 : 1)) {
                arrived.add(member.next().payload());
            }
            assertThat(arrived).contains(Bytes.of("direct")).doesNotHaveDuplicates();
        }
    }
}
