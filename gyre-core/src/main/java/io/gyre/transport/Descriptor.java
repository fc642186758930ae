package io.gyre.transport;

import io.gyre.transport.posix.Copies;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/**
 * An open file descriptor that belongs to no loop: usually a socket on its way from one process to another. Gyre takes
 * its own copy of one that it is given, before the call returns, so whoever has a {@code Descriptor} always closes it.
 * A socket stays open until its last copy is closed, in any process.
 *
 * <p>It is for one thread at a time. All but {@link #standardInput()} need native access, on Linux or macOS.
 */
public final class Descriptor implements Closeable {
    private static final int CLOSED = -1;
    private static final int STANDARD_INPUT = 0;

    private final AtomicInteger number;

    private Descriptor(int number) {
        this.number = new AtomicInteger(number);
    }

    /**
     * {@return copies of the sockets that systemd's socket activation gave this process, in their order} The list is
     * empty if {@code LISTEN_PID} is not set, or names another process.
     */
    public static List<Descriptor> inherited() throws IOException {
        return inheritedIf(_ -> true);
    }

    /** {@return those of {@link #inherited()} that have this {@code FileDescriptorName}} */
    public static List<Descriptor> inherited(String name) throws IOException {
        return inheritedIf(name::equals);
    }

    private static List<Descriptor> inheritedIf(Predicate<String> wanted) throws IOException {
        List<Descriptor> copies = new ArrayList<>();
        try {
            for (int each : SocketActivation.numbers(
                    System.getenv(), ProcessHandle.current().pid(), wanted)) {
                copies.add(copyOf(each));
            }
            return List.copyOf(copies);
        } catch (IOException e) {
            copies.forEach(Descriptor::close);
            throw e;
        }
    }

    /**
     * {@return the socket that inetd, or systemd with {@code StandardInput=socket}, started this process on} It is the
     * only descriptor that NIO can adopt. Closing it leaves standard input open.
     */
    public static Descriptor standardInput() {
        return new Descriptor(STANDARD_INPUT);
    }

    /** {@return a copy of any descriptor of this process} The original stays open. */
    public static Descriptor copyOf(int number) throws IOException {
        return new Descriptor(Copies.descriptor(number));
    }

    /**
     * {@return its number, for native code} That is valid until {@link #close()}.
     *
     * @throws IllegalStateException once it is closed
     */
    public int number() {
        int open = number.get();
        if (open == CLOSED) {
            throw new IllegalStateException("the descriptor is closed");
        }
        return open;
    }

    /** Closes this copy. Later calls do nothing. */
    @Override
    public void close() {
        int open = number.getAndSet(CLOSED);
        if (open != CLOSED && open != STANDARD_INPUT) {
            Copies.close(open);
        }
    }

    @Override
    public String toString() {
        int open = number.get();
        return "Descriptor[" + (open == CLOSED ? "closed" : open) + "]";
    }
}
