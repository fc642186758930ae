package io.gyre.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/** The far end of a connection: a plain, blocking JDK socket. */
public final class Peer implements AutoCloseable {
    private final SocketChannel socket;
    private final InputStream in;

    Peer(SocketChannel socket) throws IOException {
        this.socket = socket;
        if (socket.getLocalAddress() instanceof InetSocketAddress) {
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
            socket.socket().setSoTimeout((int) Rig.PATIENCE.toMillis());
            in = socket.socket().getInputStream();
        } else {
            in = Channels.newInputStream(socket);
        }
    }

    public SocketChannel socket() {
        return socket;
    }

    public InputStream in() {
        return in;
    }

    public void send(String text) throws IOException {
        send(text.getBytes(UTF_8));
    }

    public void send(byte[] bytes) throws IOException {
        for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
            socket.write(rest);
        }
    }

    /** Reads exactly this many bytes. */
    public byte[] read(int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException("the input ended after " + bytes.length + " of " + length + " bytes");
        }
        return bytes;
    }

    /** Reads a line, and returns it without its LF. */
    public String readLine() throws IOException {
        var line = new ByteArrayOutputStream();
        for (byte next = read(1)[0]; next != '\n'; next = read(1)[0]) {
            line.write(next);
        }
        return line.toString(UTF_8);
    }

    /** Reads up to a clean end of input. */
    public byte[] readAll() throws IOException {
        return in.readAllBytes();
    }

    public void expect(String text) throws IOException {
        assertEquals(text, new String(read(text.getBytes(UTF_8).length), UTF_8));
    }

    public void expectEnd() throws IOException {
        assertEquals(-1, in.read(), "the input should have ended");
    }

    /** Sends text and expects it back. */
    public void expectEcho(String text) throws IOException {
        send(text);
        expect(text);
    }

    public void endOutput() throws IOException {
        socket.shutdownOutput();
    }

    /** Closes with a TCP reset. */
    public void reset() throws IOException {
        socket.setOption(StandardSocketOptions.SO_LINGER, 0);
        socket.close();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
