package io.gyre.bench.soak;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.gyre.bench.Child;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** Brings one {@link Overload} on an {@link OverloadServer}, while a good client goes on asking for echoes. */
final class OverloadRun {
    /** The most connections that an overload opens. */
    static final int CROWD = 4000;

    private static final int PARTIAL_LINE_BYTES = 20_000;
    private static final int READERS = 500;
    private static final int FRAME_BYTES = 2048;
    private static final int FRAMES = 600;
    private static final int HONEST_HANDSHAKES = 100;
    private static final Duration STALLING = Duration.ofSeconds(5);
    private static final int PUBLISHERS = 4;
    private static final Duration PUBLISHING = Duration.ofSeconds(2);

    /** The server has yet to read what the kernel took from the crowd, so the good client stays this much longer. */
    private static final Duration AFTERMATH = Duration.ofSeconds(1);

    private static final Duration LONGEST = Duration.ofSeconds(40);

    private final InetSocketAddress echo;
    private final InetSocketAddress secure;
    private final InetSocketAddress feed;
    private final InetSocketAddress room;
    private final SSLContext trust;
    private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

    OverloadRun(Child server, SSLContext trust) throws IOException, InterruptedException {
        this.trust = trust;
        echo = server.address();
        secure = Run.nextAddress(server);
        feed = Run.nextAddress(server);
        room = Run.nextAddress(server);
    }

    /** Throws if an honest client is not served. Call it once. */
    OverloadVerdict run(Overload overload) throws IOException, InterruptedException {
        try {
            Socket good = connect(echo);
            ask(good, "the first echo loads the server's classes");
            Future<?> crowd = threads.submit(() -> {
                switch (overload) {
                    case PARTIAL_LINES -> leavePartialLines();
                    case STUCK_READERS -> feedStuckReaders();
                    case HANDSHAKES -> stormHandshakes();
                    case PUBLISHERS -> all(PUBLISHERS, this::publish);
                }
                Thread.sleep(AFTERMATH);
                return null;
            });
            Duration worstWait = echoUntilDone(good, crowd);
            crowd.get();
            String[] peaks = ask(good, OverloadServer.PEAKS).split(" ", 2);
            return new OverloadVerdict(overload, Long.parseLong(peaks[0]), Long.parseLong(peaks[1]), worstWait);
        } catch (ExecutionException e) {
            throw new IOException(e.getMessage(), e);
        } finally {
            threads.shutdownNow();
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    /**
     * Has this JVM compile its side of a handshake, in place of {@link #run}. Otherwise the honest clients of a storm
     * can take over 2 s to answer on a slow machine, and the server is then right to close them.
     */
    void warmUpHandshakes() throws IOException {
        for (int i = 0; i < HONEST_HANDSHAKES; i++) {
            try (SSLSocket socket = askOverTls()) {
                // A resumed session would leave out the certificate's code.
                socket.getSession().invalidate();
            }
        }
    }

    /** Each line goes in two halves, so that the good client holds a little memory too. */
    private static Duration echoUntilDone(Socket good, Future<?> crowd) throws IOException, InterruptedException {
        long start = System.nanoTime();
        long worst = 0;
        while (!crowd.isDone()) {
            good.getOutputStream().write("he".getBytes(US_ASCII));
            Thread.sleep(20);
            long sent = System.nanoTime();
            if (sent - start > LONGEST.toNanos()) {
                throw new IOException("the crowd was neither served nor cut off in " + LONGEST.toSeconds() + " s");
            }
            expect("hello", ask(good, "llo"));
            worst = Math.max(worst, System.nanoTime() - sent);
        }
        return Duration.ofNanos(worst);
    }

    private void leavePartialLines() throws IOException {
        sendToAll(connect(echo, CROWD), "x".repeat(PARTIAL_LINE_BYTES).getBytes(US_ASCII));
    }

    private void feedStuckReaders() throws IOException {
        byte[] empty = new byte[Integer.BYTES];
        for (Socket reader : connect(feed, READERS)) {
            reader.getOutputStream().write(empty);
            reader.getInputStream().skipNBytes(empty.length);
        }
        Socket publisher = connect(feed);
        byte[] frame = ByteBuffer.allocate(Integer.BYTES + FRAME_BYTES)
                .putInt(FRAME_BYTES)
                .array();
        for (int i = 0; i < FRAMES; i++) {
            publisher.getOutputStream().write(frame);
            publisher.getInputStream().skipNBytes(empty.length);
        }
    }

    private void stormHandshakes() throws IOException, InterruptedException, ExecutionException {
        List<Socket> stalled = connect(secure, CROWD - HONEST_HANDSHAKES);
        sendToAll(stalled, Client.hello(trust));
        var _ = threads.submit(() -> {
            Thread.sleep(STALLING);
            for (Socket socket : stalled) {
                socket.close();
            }
            return stalled;
        });
        all(HONEST_HANDSHAKES, this::askOverTls);
    }

    private SSLSocket askOverTls() throws IOException {
        var socket = (SSLSocket) trust.getSocketFactory().createSocket(connect(secure), "localhost", 0, true);
        expect("honest", ask(socket, "honest"));
        return socket;
    }

    /** Talks as fast as the server listens, and reads everything. */
    private Socket publish() throws IOException {
        Socket socket = connect(room);
        var _ = threads.submit(() -> socket.getInputStream().transferTo(OutputStream.nullOutputStream()));
        byte[] lines = "hello\n".repeat(1000).getBytes(US_ASCII);
        for (long start = System.nanoTime(); System.nanoTime() - start < PUBLISHING.toNanos(); ) {
            socket.getOutputStream().write(lines);
        }
        return socket;
    }

    private void all(int count, Callable<Socket> client) throws InterruptedException, ExecutionException {
        for (Future<Socket> each : threads.invokeAll(Collections.nCopies(count, client))) {
            each.get();
        }
    }

    private static void sendToAll(List<Socket> crowd, byte[] bytes) throws IOException {
        for (Socket socket : crowd) {
            try {
                socket.getOutputStream().write(bytes);
            } catch (SocketException _) {
                // The server may drop any of the crowd.
            }
        }
    }

    private List<Socket> connect(InetSocketAddress address, int count) throws IOException {
        List<Socket> crowd = new ArrayList<>();
        while (crowd.size() < count) {
            crowd.add(connect(address));
        }
        return crowd;
    }

    private Socket connect(InetSocketAddress address) throws IOException {
        var socket = new Socket(Proxy.NO_PROXY);
        sockets.add(socket);
        Client.connect(socket, address);
        return socket;
    }

    /** The server sends one line for each, so a new reader loses nothing. */
    private static String ask(Socket socket, String line) throws IOException {
        socket.getOutputStream().write((line + "\n").getBytes(US_ASCII));
        String reply = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII)).readLine();
        if (reply == null) {
            throw new EOFException("an honest client was cut off");
        }
        return reply;
    }

    private static void expect(String sent, String reply) throws IOException {
        if (!reply.equals(sent)) {
            throw new IOException("the reply differs from what was sent");
        }
    }
}
