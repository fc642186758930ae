package io.gyre.bench.load;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.SocketChannel;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** Opens connections. */
@FunctionalInterface
public interface Dialer {
    ByteChannel connect(InetSocketAddress server) throws IOException;

    /** Connections that never block, and that close with a reset so that thousands leave no port in TIME_WAIT. */
    static Dialer plain() {
        return server -> {
            SocketChannel channel = orderly(server);
            channel.setOption(StandardSocketOptions.SO_LINGER, 0);
            return channel;
        };
    }

    /** A connection that never blocks, and closes in the ordinary way. */
    static SocketChannel orderly(InetSocketAddress server) throws IOException {
        SocketChannel channel = SocketChannel.open(StandardProtocolFamily.INET);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true).connect(server);
        channel.configureBlocking(false);
        return channel;
    }

    /**
     * TLS 1.3 connections, with the same algorithms whatever the server prefers. They block, so a batch must fit into
     * the sockets' buffers.
     */
    static Dialer tls(Supplier<SSLContext> contexts) {
        byte[] scratch = new byte[64 * 1024];
        return server -> {
            var socket =
                    (SSLSocket) contexts.get().getSocketFactory().createSocket(server.getAddress(), server.getPort());
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setCipherSuites(new String[] {"TLS_AES_128_GCM_SHA256"});
            parameters.setNamedGroups(new String[] {"x25519", "secp256r1"});
            socket.setSSLParameters(parameters);
            socket.setTcpNoDelay(true);
            socket.setSoTimeout((int) Patience.LIMIT.toMillis());
            return new ByteChannel() {
                @Override
                public int read(ByteBuffer target) throws IOException {
                    int count = socket.getInputStream().read(scratch, 0, Math.min(scratch.length, target.remaining()));
                    target.put(scratch, 0, Math.max(count, 0));
                    return count;
                }

                @Override
                public int write(ByteBuffer source) throws IOException {
                    int count = Math.min(scratch.length, source.remaining());
                    source.get(scratch, 0, count);
                    socket.getOutputStream().write(scratch, 0, count);
                    return count;
                }

                @Override
                public boolean isOpen() {
                    return !socket.isClosed();
                }

                @Override
                public void close() throws IOException {
                    socket.close();
                }
            };
        };
    }
}
