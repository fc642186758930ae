package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Datagram;
import io.gyre.channel.UdpBootstrap;
import io.gyre.channel.UdpChannel;
import io.gyre.transport.LoopbackNamespace;
import io.gyre.transport.Transport;
import io.gyre.transport.TransportOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Binding every address is done only in a network namespace that has nothing but loopback. */
class UdpDestinationTest {
    private static final Bytes HELLO = Bytes.of("hello");

    private static UdpChannel echo(Rig rig, String host, Trace destinations) throws Exception {
        return await(new UdpBootstrap()
                .group(rig.group())
                .handler((channel, datagram) -> {
                    destinations.add(channel.destinationOf(datagram));
                    channel.reply(datagram, datagram.payload());
                })
                .bind(host, 0));
    }

    @OnEachTransport
    void aChannelOfOneAddressRepliesOnEveryTransport(Rig rig) throws Exception {
        var destinations = new Trace(rig.loop());
        UdpChannel echo = echo(rig, Rig.HOST, destinations);
        var tracer = new UdpTest.Tracer(rig);
        UdpChannel client =
                await(new UdpBootstrap().group(rig.group()).handler(tracer).connect(echo.localAddress()));
        client.send(HELLO);
        var reply = new Datagram(HELLO, echo.localAddress(), false);
        tracer.trace.expect(reply);
        destinations.expect(InetAddress.ofLiteral(Rig.HOST));

        echo.send(HELLO, client.localAddress(), InetAddress.ofLiteral(Rig.HOST));
        tracer.trace.expect(reply);
        assertThatThrownBy(() -> echo.send(HELLO, client.localAddress(), InetAddress.ofLiteral("127.0.0.2")))
                .hasMessageContaining("cannot send from 127.0.0.2");
        assertThatThrownBy(() -> client.reply(reply, HELLO)).hasMessageContaining("only during its onMessage");
        assertThatThrownBy(() -> await(rig.loop().submit(() -> client.destinationOf(reply))))
                .hasMessageContaining("only during its onMessage");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aChannelOfEveryAddressRepliesFromTheOneThatWasAsked() throws Exception {
        Features.expectPassedOnEach(LoopbackNamespace.run("ip address add fd00::2/128 dev lo", Wildcard.class));
    }

    public static final class Wildcard {
        private Wildcard() {}

        public static void main(String[] arguments) throws Throwable {
            Features.runInNamespace(rig -> {
                for (String wildcard : List.of("0.0.0.0", "::")) {
                    ask(rig, wildcard, "127.0.0.1", "127.0.0.2", "127.0.0.2");
                    ask(rig, wildcard, "127.0.0.9", "127.255.255.255", "127.0.0.1");
                }
                ask(rig, "::", "::1", "fd00::2", "fd00::2");
                chooseSources(rig);
            });
            try (Rig rig = new Rig(Transport.named("nio"))) {
                refuse(rig);
            }
        }

        private static InetSocketAddress at(String host, UdpChannel channel) {
            return new InetSocketAddress(
                    InetAddress.ofLiteral(host), channel.localAddress().getPort());
        }

        private static void ask(Rig rig, String wildcard, String from, String to, String answeredFrom)
                throws Exception {
            var destinations = new Trace(rig.loop());
            UdpChannel echo = echo(rig, wildcard, destinations);
            var tracer = new UdpTest.Tracer(rig);
            await(new UdpBootstrap()
                            .group(rig.group())
                            .option(StandardSocketOptions.SO_BROADCAST, true)
                            .handler(tracer)
                            .bind(from, 0))
                    .send(HELLO, at(to, echo));
            destinations.expect(InetAddress.ofLiteral(to));
            tracer.trace.expect(new Datagram(HELLO, at(answeredFrom, echo), false));
        }

        /** With offload on, since datagrams from different sources must not be joined. */
        private static void chooseSources(Rig rig) throws Exception {
            var errors = new UdpTest.Tracer(rig);
            var tracer = new UdpTest.Tracer(rig);
            var udp = new UdpBootstrap().group(rig.group()).option(TransportOptions.UDP_GSO, true);
            UdpChannel sender = await(udp.handler(errors).bind("::", 0));
            InetSocketAddress target =
                    await(udp.handler(tracer).bind(Rig.HOST, 0)).localAddress();
            List<String> sources = List.of("127.0.0.2", "127.0.0.2", "127.0.0.3");
            await(rig.loop()
                    .submit(() -> sources.forEach(host -> sender.send(HELLO, target, InetAddress.ofLiteral(host)))));
            for (String source : sources) {
                tracer.trace.expect(new Datagram(HELLO, at(source, sender), false));
            }
            sender.send(HELLO, target, InetAddress.ofLiteral("192.0.2.1"));
            assertThat((Throwable) errors.trace.next()).hasMessageContaining("send from 192.0.2.1 to 127.0.0.1");
            assertThatThrownBy(() -> sender.send(HELLO, target, InetAddress.ofLiteral("::1")))
                    .hasMessageContaining("another family");
        }

        private static void refuse(Rig rig) throws Exception {
            var tracer = new UdpTest.Tracer(rig) {
                @Override
                public void onMessage(UdpChannel channel, Datagram datagram) {
                    channel.reply(datagram, HELLO);
                }
            };
            UdpChannel channel =
                    await(new UdpBootstrap().group(rig.group()).handler(tracer).bind(0));
            channel.send(HELLO, at(Rig.HOST, channel));
            assertThat((Throwable) tracer.trace.next())
                    .isInstanceOf(UnsupportedOperationException.class)
                    .hasMessageContainingAll("nio", "bind a channel to each");
            assertThatThrownBy(() -> channel.send(HELLO, at(Rig.HOST, channel), InetAddress.ofLiteral(Rig.HOST)))
                    .isInstanceOf(UnsupportedOperationException.class);
        }
    }
}
