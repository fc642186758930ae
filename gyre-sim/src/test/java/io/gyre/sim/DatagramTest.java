package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Datagram;
import io.gyre.channel.UdpBootstrap;
import io.gyre.channel.UdpChannel;
import io.gyre.channel.UdpHandler;
import io.gyre.transport.TransportOptions;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.PortUnreachableException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

class DatagramTest {
    private static final int PORT = 53;
    private static final List<Integer> NUMBERS = IntStream.range(0, 500).boxed().toList();

    private final Inbox inbox = new Inbox();
    private Simulation simulation;

    private static final class Inbox implements UdpHandler {
        final List<Datagram> datagrams = new ArrayList<>();
        final List<Throwable> errors = new ArrayList<>();

        @Override
        public void onMessage(UdpChannel channel, Datagram datagram) {
            datagrams.add(datagram);
        }

        @Override
        public void onError(UdpChannel channel, Throwable error) {
            errors.add(error);
        }
    }

    @BeforeEach
    void keep(Simulation given) {
        simulation = given;
    }

    private UdpBootstrap on(String host, UdpHandler handler) {
        return new UdpBootstrap().group(simulation.host(host).group()).handler(handler);
    }

    private void settle() {
        simulation.runFor(Duration.ofSeconds(10));
    }

    private List<Integer> sendNumbers() throws Exception {
        on("dns", inbox).bind("dns", PORT).sync();
        UdpChannel sender = on("app", new Inbox()).connect("dns", PORT).sync();
        NUMBERS.forEach(number -> sender.send(Bytes.of(number.toString())));
        settle();
        return inbox.datagrams.stream()
                .map(datagram -> Integer.valueOf(datagram.payload().toString(StandardCharsets.UTF_8)))
                .toList();
    }

    @SimulationTest(seeds = 20)
    void withHarmlessFaultsEachDatagramArrivesOnceAndInOrder() throws Exception {
        assertThat(sendNumbers()).isEqualTo(NUMBERS);
    }

    @SimulationTest(seeds = 5)
    void datagramsAreLost() throws Exception {
        simulation.faults().datagramLoss(0.5);
        assertThat(sendNumbers()).hasSizeBetween(200, 300).isSorted().doesNotHaveDuplicates();
    }

    @SimulationTest(seeds = 5)
    void datagramsAreDuplicated() throws Exception {
        simulation.faults().datagramDuplication(0.5);
        assertThat(sendNumbers()).hasSizeBetween(700, 800).isSorted().containsAll(NUMBERS);
    }

    @SimulationTest(seeds = 5)
    void datagramsAreReordered() throws Exception {
        simulation.faults().datagramReordering(0.5);
        assertThat(sendNumbers()).isNotEqualTo(NUMBERS).containsExactlyInAnyOrderElementsOf(NUMBERS);
    }

    @SimulationTest(seeds = 5)
    void aPartitionLosesDatagramsForGood() throws Exception {
        simulation.partitionOneWay(simulation.host("app"), simulation.host("dns"));
        simulation.schedule(
                () -> simulation.heal(simulation.host("app"), simulation.host("dns")), Duration.ofSeconds(5));
        assertThat(sendNumbers()).isEmpty();
    }

    @SimulationTest(seeds = 10)
    void emptyAndTruncatedDatagramsAreAnsweredAtTheirSender() throws Exception {
        on("dns", (channel, datagram) -> channel.send(datagram.payload(), datagram.sender()))
                .bind("0.0.0.0", PORT)
                .sync();
        UdpChannel client =
                on("app", inbox).maxDatagramBytes(4).connect("dns", PORT).sync();
        client.send(Bytes.EMPTY);
        client.send(Bytes.of("too long"));
        settle();
        assertThat(inbox.datagrams)
                .containsExactly(
                        new Datagram(Bytes.EMPTY, client.remoteAddress(), false),
                        new Datagram(Bytes.of("too "), client.remoteAddress(), true));
    }

    @SimulationTest(seeds = 10)
    void anOversizedDatagramAndAClosedPortAreErrors() throws Exception {
        simulation.host("dns");
        UdpChannel client = on("app", inbox).connect("dns", PORT).sync();
        client.send(Bytes.copyOf(new byte[65_508]));
        client.send(Bytes.of("anyone?"));
        settle();
        assertThat(inbox.errors)
                .satisfiesExactly(
                        error -> assertThat(error).hasMessageContaining("Message too long"),
                        error -> assertThat(error).isInstanceOf(PortUnreachableException.class));
    }

    @SimulationTest(seeds = 5)
    void multicastReachesTheHostsThatJoined() throws Exception {
        InetAddress group = InetAddress.ofLiteral("239.1.2.3");
        NetworkInterface ignored = NetworkInterface.getByInetAddress(InetAddress.getLoopbackAddress());
        on("a", inbox).bind("0.0.0.0", PORT).sync().join(group, ignored).sync();
        on("b", inbox).bind("0.0.0.0", PORT).sync().join(group, ignored).sync();
        on("c", inbox).bind("0.0.0.0", PORT).sync().send(Bytes.of("all"), new InetSocketAddress(group, PORT));
        settle();
        var sender = new InetSocketAddress(simulation.host("c").address(), PORT);
        assertThat(inbox.datagrams).hasSize(2).containsOnly(new Datagram(Bytes.of("all"), sender, false));
    }

    @SimulationTest
    void aReplyComesFromTheAddressThatWasAsked() throws Exception {
        List<InetAddress> destinations = new ArrayList<>();
        on("dns", (channel, datagram) -> {
                    destinations.add(channel.destinationOf(datagram));
                    channel.reply(datagram, datagram.payload());
                })
                .option(TransportOptions.UDP_GRO, true)
                .bind(PORT)
                .sync();
        var asked = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.2"), PORT);
        on("dns", inbox).bind("127.0.0.1", 0).sync().send(Bytes.of("who?"), asked);
        settle();
        assertThat(destinations).containsExactly(asked.getAddress());
        assertThat(inbox.datagrams).containsExactly(new Datagram(Bytes.of("who?"), asked, false));

        UdpChannel app = on("app", inbox).bind(0).sync();
        app.send(Bytes.of("forged"), asked, simulation.host("dns").address());
        settle();
        assertThat(inbox.errors).singleElement().asString().contains("send from");
    }
}
