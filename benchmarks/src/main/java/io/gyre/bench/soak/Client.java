package io.gyre.bench.soak;

import io.gyre.channel.Limits;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSocket;

/** Plays one role until the end, on the JDK's blocking sockets. It mostly sleeps. */
final class Client implements Runnable {
    /** The longest wait for a connection or a reply. */
    static final Duration PATIENCE = Duration.ofSeconds(20);

    /** Clients wake together, on a beat, which costs both JVMs far less than waking for each. */
    private static final long BEAT_NANOS = 100_000_000;

    private static final int KIB = 1024;
    private static final int HEADER = Integer.BYTES;

    /** Far more than the server's high water mark and the sockets' buffers together. */
    private static final int FLOOD_BYTES = 8 * KIB * KIB;

    private final Role role;
    private final Target target;
    private final SplittableRandom random;
    private final Tally tally;
    private final long end;

    Client(Role role, Target target, SplittableRandom random, Tally tally, Duration stay) {
        this.role = role;
        this.target = target;
        this.random = random;
        this.tally = tally;
        end = System.nanoTime() + stay.toNanos();
    }

    @Override
    public void run() {
        try {
            if (role == Role.SECURE) {
                rest(60_000); // Handshakes are dear, and all at once they would hold up the other clients.
            }
            do {
                visit();
            } while (hasTime());
        } catch (InterruptedException _) {
            // The soak has given up on this client, and said so.
        }
    }

    private void visit() throws InterruptedException {
        try (var socket = new Socket(Proxy.NO_PROXY)) {
            connect(socket);
            switch (role) {
                case STEADY -> converse(socket, Integer.MAX_VALUE);
                case CHURN -> converse(socket, 1);
                case SECURE -> converseSecurely(socket);
                case TRICKLE -> trickle(socket);
                case SLOW -> fallBehind(socket);
                case RESET -> resetInMidFrame(socket);
                case STALL -> stall(socket);
                case OVERSIZE -> sendOversized(socket);
                case HANDSHAKE -> abandonHandshake(socket);
            }
            tally.visited(role);
        } catch (IOException | ExecutionException | RuntimeException e) {
            tally.failed(role, e.toString());
            rest(PATIENCE.toMillis());
        }
    }

    private void connect(Socket socket) throws IOException {
        var plain = target.plain().get(random.nextInt(target.plain().size()));
        connect(socket, role == Role.SECURE || role == Role.HANDSHAKE ? target.secure() : plain);
    }

    static void connect(Socket socket, InetSocketAddress address) throws IOException {
        socket.setTcpNoDelay(true);
        socket.setSendBufferSize(SoakServer.SOCKET_BUFFER_BYTES);
        socket.setReceiveBufferSize(SoakServer.SOCKET_BUFFER_BYTES);
        socket.setSoTimeout((int) PATIENCE.toMillis());
        socket.connect(address, (int) PATIENCE.toMillis());
    }

    private void converse(Socket socket, int rests) throws IOException, InterruptedException {
        for (int i = 0; i < rests && hasTime(); i++) {
            echo(socket, anyFrame());
            rest(60_000);
        }
        // The last reply must survive the end of input that follows its request.
        byte[] last = anyFrame();
        socket.getOutputStream().write(last);
        socket.shutdownOutput();
        expect(socket, last);
        expectEnd(socket);
    }

    private void converseSecurely(Socket socket) throws IOException, InterruptedException {
        try (var secure = (SSLSocket) target.trust().getSocketFactory().createSocket(socket, "localhost", 0, false)) {
            secure.startHandshake();
            converse(secure, 4);
        }
    }

    private void trickle(Socket socket) throws IOException, InterruptedException {
        byte[] frame = frame(random.nextInt(32));
        for (byte each : frame) {
            rest(4_000);
            socket.getOutputStream().write(each);
        }
        expect(socket, frame);
    }

    /** Sends enough to meet back-pressure, which must let go again with nothing lost. */
    private void fallBehind(Socket socket) throws IOException, InterruptedException, ExecutionException {
        rest(120_000);
        var frames = ByteBuffer.allocate(768 * KIB);
        while (frames.hasRemaining()) {
            frames.put(frame(16 * KIB - HEADER));
        }
        var sending = new FutureTask<>(() -> {
            socket.getOutputStream().write(frames.array());
            return frames;
        });
        Thread.startVirtualThread(sending);
        rest(2_000);
        expect(socket, frames.array());
        sending.get();
    }

    private void resetInMidFrame(Socket socket) throws IOException, InterruptedException {
        rest(40_000);
        byte[] frame = anyFrame();
        socket.getOutputStream().write(frame, 0, random.nextInt(1, frame.length));
        if (random.nextBoolean()) {
            rest(5_000); // Otherwise the reset arrives together with the data.
        }
        socket.setSoLinger(true, 0);
    }

    private void stall(Socket socket) throws IOException, InterruptedException {
        rest(10_000);
        byte[] frame = frame(random.nextInt(4 * KIB, 32 * KIB));
        try {
            for (int sent = 0; sent < FLOOD_BYTES; sent += frame.length) {
                socket.getOutputStream().write(frame);
            }
        } catch (SocketException _) {
            return;
        }
        throw new IOException("the server went on reading with no back-pressure");
    }

    private void sendOversized(Socket socket) throws IOException, InterruptedException {
        rest(40_000);
        byte[] start = anyFrame();
        ByteBuffer.wrap(start).putInt(random.nextInt(Limits.DEFAULT.maxFrameBytes(), Integer.MAX_VALUE) + 1);
        socket.getOutputStream().write(start);
        expectEnd(socket);
    }

    /** Sends nothing, a part of its hello, or all of it, and then waits to be dropped. */
    private void abandonHandshake(Socket socket) throws IOException {
        int manner = random.nextInt(16);
        if (manner < 2) {
            byte[] hello = hello(target.trust());
            socket.getOutputStream().write(hello, 0, manner == 0 ? hello.length : random.nextInt(1, hello.length));
        }
        socket.setSoTimeout((int) SoakServer.TIMEOUT.plus(PATIENCE).toMillis());
        try {
            socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        } catch (SocketException _) {
            // A reset drops it as well as an end does.
        }
    }

    /** The record that begins a TLS handshake. */
    static byte[] hello(SSLContext trust) throws IOException {
        SSLEngine engine = trust.createSSLEngine();
        engine.setUseClientMode(true);
        var hello = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
        int length = engine.wrap(ByteBuffer.allocate(0), hello).bytesProduced();
        return Arrays.copyOf(hello.array(), length);
    }

    private void echo(Socket socket, byte[] frame) throws IOException {
        long start = System.nanoTime();
        socket.getOutputStream().write(frame);
        expect(socket, frame);
        tally.slowestEchoNanos.accumulate(System.nanoTime() - start);
    }

    private void expect(Socket socket, byte[] sent) throws IOException {
        byte[] reply = new byte[sent.length];
        if (socket.getInputStream().readNBytes(reply, 0, reply.length) < sent.length) {
            throw new IOException("the reply was cut short");
        }
        if (!Arrays.equals(reply, sent)) {
            throw new IOException("the reply differs from what was sent");
        }
        tally.verifiedBytes.add(sent.length);
    }

    private static void expectEnd(Socket socket) throws IOException {
        if (socket.getInputStream().read() >= 0) {
            throw new IOException("the server sent bytes that nobody asked for");
        }
    }

    /** Mostly small, and one in fifty of up to 128 KiB. */
    private byte[] anyFrame() {
        return frame(random.nextInt(random.nextInt(50) == 0 ? 128 * KIB : KIB));
    }

    private byte[] frame(int length) {
        byte[] frame = new byte[HEADER + length];
        random.nextBytes(frame);
        ByteBuffer.wrap(frame).putInt(length);
        return frame;
    }

    private void rest(long mostMillis) throws InterruptedException {
        long now = System.nanoTime();
        long wake = now + Math.min(random.nextLong(mostMillis) * 1_000_000, end - now);
        if (wake - now > 0) {
            Thread.sleep(Duration.ofNanos(Math.ceilDiv(wake, BEAT_NANOS) * BEAT_NANOS - now));
        }
    }

    private boolean hasTime() {
        return System.nanoTime() - end < 0;
    }
}
