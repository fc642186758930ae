package io.gyre.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Initializer;
import io.gyre.channel.ServerBootstrap;
import io.gyre.tls.TlsServer;
import io.gyre.tls.TlsSession;
import io.gyre.tls.testing.TestAuthority;
import io.gyre.tls.testing.TestCertificate;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSocket;

/** What a test's bytes travel in, so that one case serves with and without TLS. */
enum Wire {
    PLAIN,
    TLS;

    private static final TestAuthority AUTHORITY = new TestAuthority();
    private static final SSLContext TRUSTING = AUTHORITY.sslContext();
    static final TestCertificate LOCALHOST = AUTHORITY.localhost();
    static final TlsServer SERVER = TlsServer.of(LOCALHOST.identity());

    /** The far end, above any TLS. */
    record Remote(Peer tcp, Socket socket) {
        InputStream in() throws IOException {
            return socket.getInputStream();
        }

        void send(byte[] bytes) throws IOException {
            socket.getOutputStream().write(bytes);
        }

        void send(String text) throws IOException {
            send(text.getBytes(UTF_8));
        }

        void expect(String text) throws IOException {
            assertEquals(text, new String(in().readNBytes(text.getBytes(UTF_8).length), UTF_8));
        }

        /** Expects this text and then a clean end. */
        void expectLast(String text) throws IOException {
            assertEquals(text, new String(in().readAllBytes(), UTF_8));
        }

        void endOutput() throws IOException {
            socket.shutdownOutput();
        }
    }

    /** Starts a server with these layers above the wire, and connects a peer with the system's own socket buffers. */
    <W> Remote open(Rig rig, ServerBootstrap server, Initializer<Buffer, Buffer, W> layers) throws Exception {
        return over(rig.connect(rig.bind(server.childPipeline(under(layers)))));
    }

    <W> Remote open(Rig rig, Initializer<Buffer, Buffer, W> layers) throws Exception {
        return open(rig, rig.server(), layers);
    }

    /** Likewise, with socket buffers so small that output soon queues. */
    <W> Remote openNarrow(Rig rig, Initializer<Buffer, Buffer, W> layers) throws Exception {
        return over(rig.connectNarrow(rig.bind(rig.narrowServer().childPipeline(under(layers)))));
    }

    <W> Initializer<Buffer, Buffer, W> under(Initializer<Buffer, Buffer, W> layers) {
        return pipeline -> layers.build(this == TLS ? pipeline.add(SERVER.newStage()) : pipeline);
    }

    Remote over(Peer tcp) throws IOException {
        Socket plain = tcp.socket().socket();
        if (this == PLAIN) {
            return new Remote(tcp, plain);
        }
        var secure = (SSLSocket) TRUSTING.getSocketFactory().createSocket(plain, "localhost", plain.getPort(), false);
        secure.startHandshake();
        return new Remote(tcp, secure);
    }

    /** The first bytes that a TLS client sends. */
    static byte[] clientHello() throws IOException {
        SSLEngine engine = TRUSTING.createSSLEngine();
        engine.setUseClientMode(true);
        ByteBuffer hello = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
        engine.wrap(ByteBuffer.allocate(0), hello);
        return Arrays.copyOf(hello.array(), hello.position());
    }

    /** Takes the end of the handshake, if there is one, from a probe's trace. */
    void expectReady(Probe<?, ?> probe) throws Exception {
        if (this == TLS) {
            assertInstanceOf(TlsSession.class, probe.trace().next());
        }
    }
}
