package io.gyre.tls;

import static io.gyre.tls.Pki.AUTHORITY;
import static io.gyre.tls.Pki.LOCALHOST;
import static io.gyre.tls.Pki.expectSession;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gyre.contract.Probe;
import io.gyre.contract.Probe.Life;
import io.gyre.contract.Rig;
import io.gyre.openssl.NeedsLibssl;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.OpenSslSessionContext;
import io.netty.handler.ssl.OpenSslSessionTicketKey;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Both engines against BoringSSL, through Netty. Its side says one line as it connects, and then echoes. */
class EngineBoringSslTest extends EngineRig {
    private static final String LONG_LINE = "z".repeat(70_000);

    private final EventLoopGroup netty = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());

    @BeforeAll
    static void needsBoringSsl() {
        if (!OpenSsl.isAvailable()) {
            NeedsLibssl.missing("BoringSSL", OpenSsl.unavailabilityCause());
        }
        assertEquals("BoringSSL", OpenSsl.versionString());
    }

    @AfterEach
    void stopNetty() throws InterruptedException {
        netty.shutdownGracefully(0, 0, TimeUnit.SECONDS).sync();
    }

    private static SslContext boringSsl(SslContextBuilder builder, boolean tickets) throws Exception {
        SslContext context = builder.sslProvider(SslProvider.OPENSSL)
                .trustManager(AUTHORITY.certificate())
                .build();
        if (tickets) {
            ((OpenSslSessionContext) context.sessionContext()).setTicketKeys(new OpenSslSessionTicketKey[0]);
        }
        return context;
    }

    private static ChannelInitializer<Channel> echo(SslContext tls) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                channel.pipeline()
                        .addLast(tls.newHandler(channel.alloc(), "localhost", 1), new ChannelInboundHandlerAdapter() {
                            @Override
                            public void channelActive(ChannelHandlerContext context) {
                                context.writeAndFlush(Unpooled.copiedBuffer("greeting\n", UTF_8));
                            }

                            @Override
                            public void channelRead(ChannelHandlerContext context, Object bytes) {
                                context.writeAndFlush(bytes);
                            }
                        });
            }
        };
    }

    private Probe<String, String> talker() {
        return new Probe<String, String>(rig.loop()).whenOpen(channel -> channel.write(LONG_LINE));
    }

    private static TlsSession converse(Probe<String, String> probe, String suite) throws Exception {
        TlsSession session = expectSession(probe);
        assertEquals(suite, session.cipherSuite());
        probe.expect("greeting", LONG_LINE);
        var _ = probe.channel().close();
        probe.expect(Life.CLOSED);
        long now = System.currentTimeMillis();
        Rig.until("the clock has moved", () -> System.currentTimeMillis() > now);
        return session;
    }

    @ParameterizedTest
    @FieldSource("ENGINES")
    void servesItsClient(String engine) throws Exception {
        for (String suite : SUITES) {
            for (boolean mutual : List.of(false, true)) {
                TlsServer tls = server(engine, suite, mutual).build();
                SslContext client = boringSsl(
                        SslContextBuilder.forClient().ciphers(SUITES).keyManager(ALICE.key(), ALICE.chain()), mutual);
                // The second time it offers whatever session it has kept.
                for (int round = 0; round < 2; round++) {
                    var probe = talker();
                    SocketAddress address = rig.serve(Pki.lines(tls, probe)).localAddress();
                    new Bootstrap()
                            .group(netty)
                            .channel(NioSocketChannel.class)
                            .handler(echo(client))
                            .connect(address)
                            .sync();
                    assertEquals(
                            mutual ? ALICE.chain() : List.of(),
                            converse(probe, suite).peerCertificates());
                }
            }
        }
    }

    @ParameterizedTest
    @FieldSource("ENGINES")
    void talksToItsServer(String engine) throws Exception {
        for (boolean tickets : List.of(false, true)) {
            for (ClientAuth auth : List.of(ClientAuth.NONE, ClientAuth.REQUIRE)) {
                var builder = SslContextBuilder.forServer(LOCALHOST.key(), LOCALHOST.chain())
                        .ciphers(SUITES)
                        .clientAuth(auth);
                SocketAddress address = new ServerBootstrap()
                        .group(netty)
                        .channel(NioServerSocketChannel.class)
                        .childHandler(echo(boringSsl(builder, tickets)))
                        .bind(Rig.HOST, 0)
                        .sync()
                        .channel()
                        .localAddress();
                for (String suite : SUITES) {
                    TlsClient tls = client(engine)
                            .identity(ALICE.identity())
                            .versions(versionOf(suite))
                            .parameters(parameters -> parameters.setCipherSuites(new String[] {suite}))
                            .build();
                    long first = creationTime(tls, address, suite);
                    long second = creationTime(tls, address, suite);
                    if (tickets) {
                        assertEquals(first, second, suite + " is resumed");
                    }
                }
            }
        }
    }

    private long creationTime(TlsClient tls, SocketAddress address, String suite) throws Exception {
        var probe = talker();
        Pki.dial(rig, tls, "localhost", address, probe);
        return converse(probe, suite).sslSession().getCreationTime();
    }
}
