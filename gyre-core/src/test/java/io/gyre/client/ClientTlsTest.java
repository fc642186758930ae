package io.gyre.client;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.Promise;
import io.gyre.tls.Tls;
import io.gyre.tls.TlsClient;
import io.gyre.tls.TlsServer;
import io.gyre.tls.testing.TestAuthority;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ClientTlsTest {
    private static final TestAuthority AUTHORITY = new TestAuthority();
    private static final TlsServer TLS = TlsServer.of(AUTHORITY.localhost().identity());

    private final EventLoopGroup servers = EventLoopGroup.of(1);
    private final EventLoopGroup group = EventLoopGroup.of(1);

    @AfterEach
    void stop() {
        group.close();
        servers.close();
    }

    private Client<String, String> client(String name, Handler<String, String> server) throws Exception {
        int port = new ServerBootstrap()
                .group(servers)
                .childPipeline(pipeline ->
                        pipeline.add(TLS.newStage()).add(Codecs.lines()).handle(server))
                .bind("127.0.0.1", 0)
                .sync()
                .port();
        TlsClient tls = TlsClient.of(AUTHORITY.trust());
        return Client.builder(
                        group,
                        pipeline -> pipeline.add(tls.newStage(name, port)).add(Codecs.lines()))
                .build("127.0.0.1", port);
    }

    @Test
    void aConnectionIsLentOnlyAfterItsHandshake() throws Exception {
        try (var client = client("localhost", Channel::write);
                var lease = client.borrow(ofSeconds(50)).sync()) {
            assertThat(Tls.session(lease.connection().channel())).isNotNull();
            assertThat(lease.connection().call("a").sync()).isEqualTo("a");
        }
    }

    @Test
    void aFailedHandshakeIsAFailureToConnectAndSendsNothing() throws Exception {
        var handshakes = new CountDownLatch(2);
        var client = client("another.example", new Handler<>() {
            @Override
            public void onOpen(Channel<String> channel) {
                handshakes.countDown();
            }

            @Override
            public void onMessage(Channel<String> channel, String line) {}

            @Override
            public void onError(Channel<String> channel, Throwable error) {
                channel.abort(error);
            }
        });
        var call = client.call("secret");
        handshakes.await();
        client.shutdownGracefully(Duration.ZERO).sync();
        assertThatThrownBy(call::sync).hasMessageContaining("nothing was sent").hasCauseInstanceOf(SSLException.class);
    }

    @Test
    void aReplyComesThroughTlsWhileTheGroupShutsDown() throws Exception {
        Promise<Channel<String>> asked = servers.next().newPromise();
        var client = client("localhost", (channel, _) -> asked.succeed(channel));
        Session<String, String> session = client.borrow(ofSeconds(50)).sync().connection();
        var call = session.call("a");
        Channel<String> server = asked.sync();
        var ended = group.shutdownGracefully();
        while (session.channel().isOpen()) {
            Thread.onSpinWait();
        }
        server.write("A");
        assertThat(call.sync()).isEqualTo("A");
        ended.sync();
    }
}
