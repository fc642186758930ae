package io.gyre.tls;

import static io.gyre.contract.Rig.await;
import static io.gyre.tls.Pki.expectSession;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Server;
import io.gyre.codec.Codecs;
import io.gyre.contract.Probe;
import io.gyre.contract.Probe.Life;
import io.gyre.contract.Wanderer;
import io.gyre.loop.EventLoopGroup;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Connections of each engine that move between loops from before the handshake until they close. */
class EngineMovesTest extends EngineRig {
    @ParameterizedTest
    @CsvSource({"openssl, jdk", "jdk, openssl"})
    void everySuiteKeepsItsStreamWhileBothEndsMove(String ofServer, String ofClient) throws Exception {
        EventLoopGroup group = rig.newGroup(2);
        for (String suite : SUITES) {
            converse(
                    group,
                    server(ofServer, suite, false).build(),
                    client(ofClient).build());
        }
        assertThat(rig.logged()).isEmpty();
    }

    private void converse(EventLoopGroup group, TlsServer server, TlsClient client) throws Exception {
        var accepting = Pki.echo(rig);
        var dialling = new Probe<String, String>(rig.loop());
        Server listener = rig.bind(rig.server()
                .group(group)
                .childMovable(true)
                .childPipeline(pipeline ->
                        pipeline.add(server.newStage()).add(Codecs.lines()).handle(Channels.movable(accepting))));
        Channel<String> channel = await(rig.client()
                .group(group)
                .movable(true)
                .pipeline(pipeline -> pipeline.add(client.newStage("localhost", 0))
                        .add(Codecs.lines())
                        .handle(Channels.movable(dialling)))
                .connect(listener.localAddress()));
        var near = new Wanderer(channel);
        var far = new Wanderer(accepting.channel());
        expectSession(accepting);
        expectSession(dialling);
        for (int length = 1; length < 500_000; length *= 5) {
            String line = "x".repeat(length);
            channel.write(line);
            accepting.expect(line);
            dialling.expect(line);
            near.awaitMoves();
            far.awaitMoves();
        }
        var _ = channel.shutdownOutput();
        accepting.expect(Life.END, Life.CLOSED);
        dialling.expect(Life.END, Life.CLOSED);
    }
}
