package io.gyre.transport;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SocketChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;

/** The descriptors of the kinds that a transport opens. Only Linux lists them. */
public final class Descriptors {
    private static final Path DIRECTORY = Path.of("/proc/self/fd");

    static {
        // With its first channel the JDK opens a socket that it keeps for good.
        try {
            SocketChannel.open().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Descriptors() {}

    /** Each as its number and what it refers to. */
    public static Set<String> open() {
        Set<String> open = new TreeSet<>();
        if (!Files.isDirectory(DIRECTORY)) {
            return open;
        }
        try (DirectoryStream<Path> links = Files.newDirectoryStream(DIRECTORY)) {
            for (Path link : links) {
                try {
                    String target = Files.readSymbolicLink(link).toString();
                    if (!target.startsWith("/") || target.endsWith(".region")) {
                        open.add(link.getFileName() + " " + target);
                    }
                } catch (NoSuchFileException e) {
                    // Another thread closed it meanwhile.
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return open;
    }
}
