package io.gyre.contract;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/** This process's open descriptors, as Linux lists them. Elsewhere the list is empty. */
public final class Descriptors {
    static {
        // The JDK opens some descriptors for good: with its first channel, and when a virtual thread first waits.
        CompletableFuture.runAsync(new WaitOnASocket(), Thread::startVirtualThread)
                .join();
    }

    private Descriptors() {}

    private static final class WaitOnASocket implements Runnable {
        @Override
        public void run() {
            try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                SocketChannel.open().close();
                socket.setSoTimeout(1);
                socket.accept().close();
            } catch (IOException expected) {
                // Nobody connects.
            }
        }
    }

    /** Sockets, pollers, pipes and tests' temporary files, each as its number and what it stands for. */
    public static Set<String> open() {
        Set<String> open = new TreeSet<>();
        File[] links = new File("/proc/self/fd").listFiles();
        for (File link : links == null ? new File[0] : links) {
            try {
                String target = Files.readSymbolicLink(link.toPath()).toString();
                if (!target.startsWith("/") || target.contains("/junit-")) {
                    open.add(link.getName() + " " + target);
                }
            } catch (IOException closedMeanwhile) {
                // As the one that listed the directory always is.
            }
        }
        return open;
    }

    /** Those that are open now and were not before, but for pipes, which belong to the programs that a test runs. */
    public static Set<String> since(Set<String> before) {
        Set<String> open = open();
        open.removeAll(before);
        open.removeIf(descriptor -> descriptor.contains(" pipe:"));
        return open;
    }

    /** The sockets among those. */
    public static Set<String> socketsSince(Set<String> before) {
        Set<String> open = since(before);
        open.removeIf(descriptor -> !descriptor.contains("socket:"));
        return open;
    }
}
