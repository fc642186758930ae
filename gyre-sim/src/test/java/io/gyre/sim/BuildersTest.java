package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Datagram;
import io.gyre.channel.Decoder;
import io.gyre.channel.Encoder;
import io.gyre.channel.Layer;
import io.gyre.channel.UdpBootstrap;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The less common ways to set up a pipeline or a socket. */
class BuildersTest {
    @Test
    void aDecoderAndAnEncoderCanBeLayersOfTheirOwn() throws Exception {
        Decoder<Long> longs = (in, _) -> in.size() < Long.BYTES ? null : in.readLong();
        Encoder<String> text = (message, out) -> out.write(Bytes.of(message));
        try (var harness = Harness.ofBytes(pipeline -> pipeline.add(Layer.decoding(() -> longs))
                .add(Layer.encoding(text))
                .handle((channel, number) -> channel.write(number + ";")))) {
            harness.feed(
                    new Buffer().writeLong(-1).writeLong(1L << 40).writeInt(0).readBytes());
            assertThat(harness.output().toInputStream()).hasContent("-1;1099511627776;");
        }
    }

    @Test
    void aLayerOfNothingIsRefusedWhereItIsMade() {
        assertThatNullPointerException().isThrownBy(() -> Layer.decoding(null)).withMessage("decoders");
        assertThatNullPointerException().isThrownBy(() -> Layer.encoding(null)).withMessage("encoder");
        assertThatNullPointerException()
                .isThrownBy(() -> Layer.mapping(null, x -> x))
                .withMessage("inbound");
    }

    @SimulationTest(seeds = 1)
    void aUdpPortAloneMeansEveryAddress(Simulation simulation) throws Exception {
        List<Datagram> received = new ArrayList<>();
        var bootstrap = new UdpBootstrap();
        assertThatIllegalStateException().isThrownBy(() -> bootstrap.bind(53)).withMessageContaining("call group(");
        bootstrap.group(simulation.host("dns").group());
        assertThatIllegalStateException().isThrownBy(() -> bootstrap.bind(53)).withMessageContaining("call handler(");
        bootstrap.handler((_, datagram) -> received.add(datagram)).bind(53).sync();

        bootstrap.connect("127.0.0.1", 53).sync().send(Bytes.of("near"));
        bootstrap
                .group(simulation.host("app").group())
                .connect("dns", 53)
                .sync()
                .send(Bytes.of("far"));
        simulation.runUntil("both datagrams", () -> received.size() == 2);
        assertThat(received).extracting(Datagram::payload).containsExactlyInAnyOrder(Bytes.of("near"), Bytes.of("far"));
    }
}
