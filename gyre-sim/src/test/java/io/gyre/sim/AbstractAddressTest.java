package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.LoopFuture;
import io.gyre.transport.AbstractUnixAddress;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

class AbstractAddressTest {
    @SimulationTest
    void anAbstractNameBelongsToItsHost(Simulation simulation) throws Exception {
        var address = AbstractUnixAddress.of("control");
        new ServerBootstrap()
                .group(simulation.host("here").group())
                .childPipeline(p -> p.add(Codecs.lines()).handle(Channel::write))
                .bind(address)
                .sync();
        List<String> heard = new ArrayList<>();
        Function<String, LoopFuture<Channel<String>>> connect = host -> new Bootstrap()
                .group(simulation.host(host).group())
                .<String>pipeline(p -> p.add(Codecs.lines()).handle((_, line) -> heard.add(line)))
                .connect(address);
        connect.apply("here").sync().write("hello");
        simulation.runFor(Duration.ofSeconds(10));
        assertThat(heard).containsExactly("hello");
        assertThatThrownBy(connect.apply("elsewhere")::sync).isInstanceOf(SocketException.class);
    }
}
