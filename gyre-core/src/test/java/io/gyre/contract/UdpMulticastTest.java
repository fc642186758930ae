package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static java.net.StandardSocketOptions.IP_MULTICAST_IF;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Datagram;
import io.gyre.channel.UdpBootstrap;
import io.gyre.channel.UdpChannel;
import io.gyre.transport.LoopbackNamespace;
import io.gyre.transport.TestTransports;
import io.gyre.transport.Transport;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class UdpMulticastTest {
    @Test
    void aChannelHearsAGroupWhileItIsAMember() throws Exception {
        String printed = LoopbackNamespace.run(Membership.class);
        for (Transport transport : TestTransports.real()) {
            assertThat(printed).contains("passed on " + transport);
        }
    }

    public static final class Membership {
        private static final InetAddress GROUP = InetAddress.ofLiteral("239.1.2.3");

        private Membership() {}

        public static void main(String[] arguments) throws Exception {
            assertThat(NetworkInterface.networkInterfaces())
                    .allMatch(via -> via.getName().equals("lo"));
            for (Transport transport : TestTransports.real()) {
                try (Rig rig = new Rig(transport)) {
                    joinAndLeave(rig, NetworkInterface.getByName("lo"));
                }
                System.out.println("passed on " + transport);
            }
        }

        private static void joinAndLeave(Rig rig, NetworkInterface loopback) throws Exception {
            var tracer = new UdpTest.Tracer(rig);
            var udp = new UdpBootstrap().group(rig.group()).handler(tracer);
            UdpChannel member = await(udp.bind("0.0.0.0", 0));
            UdpChannel sender = await(udp.option(IP_MULTICAST_IF, loopback).bind(Rig.HOST, 0));
            int port = member.localAddress().getPort();

            await(member.join(GROUP, loopback));
            sender.send(Bytes.of("heard"), new InetSocketAddress(GROUP, port));
            tracer.trace.expect(new Datagram(Bytes.of("heard"), sender.localAddress(), false));

            await(member.leave(GROUP, loopback));
            sender.send(Bytes.of("missed"), new InetSocketAddress(GROUP, port));
            sender.send(Bytes.of("direct"), new InetSocketAddress(InetAddress.ofLiteral(Rig.HOST), port));
            tracer.trace.expect(new Datagram(Bytes.of("direct"), sender.localAddress(), false));

            assertThatThrownBy(() -> await(member.leave(GROUP, loopback))).hasMessageContaining("239.1.2.3");
        }
    }
}
