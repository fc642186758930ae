package io.gyre.transport.nio;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a reset among the JDK's exceptions, which carry no error number.
 *
 * <p>A read reports it in the JDK's own fixed words. Any other call uses the system's, which follow the locale. So the
 * first failure in unknown words has this class reset a connection of its own, to learn what the system calls that.
 */
final class Resets {
    /**
     * The JDK's words, which also begin the C locale's for {@code ECONNRESET}, and the C locale's for {@code EPIPE}.
     */
    private static final List<String> ENGLISH = List.of("Connection reset", "Broken pipe");

    /** A reset takes a moment to cross the loopback interface on some systems, and writes succeed until then. */
    private static final int MOST_WRITES = 1000;

    private static volatile @Nullable List<String> localWords;

    private Resets() {}

    static boolean isReset(Exception failure) {
        String message = failure.getMessage();
        return message != null && (mentions(message, ENGLISH) || mentions(message, localWords()));
    }

    private static boolean mentions(String message, List<String> words) {
        return words.stream().anyMatch(message::contains);
    }

    private static List<String> localWords() {
        List<String> words = localWords;
        if (words == null) {
            try {
                words = provoke();
            } catch (IOException e) {
                // Descriptors may be short, so the next failure tries again.
                return List.of();
            }
            localWords = words;
        }
        return words;
    }

    /** The messages of two writes to a connection that was reset: {@code ECONNRESET}'s, and then {@code EPIPE}'s. */
    static List<String> provoke() throws IOException {
        try (ServerSocketChannel listener = ServerSocketChannel.open();
                SocketChannel writer = SocketChannel.open()) {
            listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            // Nothing here may block, since it runs on a loop.
            listener.configureBlocking(false);
            writer.configureBlocking(false);
            writer.connect(listener.getLocalAddress());
            try (SocketChannel accepted = listener.accept()) {
                if (accepted == null || !writer.finishConnect()) {
                    throw new IOException("the connection was not made at once");
                }
                accepted.setOption(StandardSocketOptions.SO_LINGER, 0);
            }
            List<String> messages = new ArrayList<>();
            for (int i = 0; i < MOST_WRITES && messages.size() < 2; i++) {
                try {
                    writer.write(ByteBuffer.allocate(1));
                } catch (IOException e) {
                    messages.add(String.valueOf(e.getMessage()));
                }
            }
            return List.copyOf(messages);
        }
    }
}
