package io.gyre.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gyre.channel.Server;
import io.gyre.contract.Peer;
import io.gyre.contract.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** The JDK's blocking TLS over a plain peer. Ending its TLS leaves the TCP connection as it is. */
record TlsPeer(Peer tcp, SSLSocket socket) {
    static TlsPeer connect(Rig rig, Server server, String version) throws IOException {
        return client(rig.connect(server), version);
    }

    static TlsPeer client(Peer tcp, String version) throws IOException {
        return client(tcp, Pki.AUTHORITY.sslContext(), version);
    }

    static TlsPeer client(Peer tcp, SSLContext context, String version) throws IOException {
        return over(tcp, context, true).with(parameters -> parameters.setProtocols(new String[] {version}));
    }

    static TlsPeer server(Peer tcp, SSLContext context, String version) throws IOException {
        return over(tcp, context, false).with(parameters -> parameters.setProtocols(new String[] {version}));
    }

    private static TlsPeer over(Peer tcp, SSLContext context, boolean client) throws IOException {
        var socket =
                (SSLSocket) context.getSocketFactory().createSocket(tcp.socket().socket(), "localhost", 1, false);
        socket.setUseClientMode(client);
        return new TlsPeer(tcp, socket);
    }

    TlsPeer with(Consumer<SSLParameters> change) {
        SSLParameters parameters = socket.getSSLParameters();
        change.accept(parameters);
        socket.setSSLParameters(parameters);
        return this;
    }

    InputStream in() throws IOException {
        return socket.getInputStream();
    }

    void send(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    void send(String text) throws IOException {
        send(Pki.utf8(text));
    }

    void expect(String text) throws IOException {
        assertEquals(text, new String(in().readNBytes(Pki.utf8(text).length), UTF_8));
    }

    void expectEcho(String text) throws IOException {
        send(text);
        expect(text);
    }

    void expectEnd() throws IOException {
        assertEquals(-1, in().read());
    }

    void sendCloseNotify() throws IOException {
        socket.shutdownOutput();
    }
}
