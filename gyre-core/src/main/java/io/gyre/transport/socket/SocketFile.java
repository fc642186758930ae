package io.gyre.transport.socket;

import java.io.IOException;
import java.net.BindException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The file that binding a Unix domain listener made. The system leaves it behind, where it would fail a restart. */
public record SocketFile(Path path, @Nullable Object identity) {
    /** The file of an address that has just been bound, or null if it is not of that kind. */
    public static @Nullable SocketFile of(SocketAddress bound) throws IOException {
        return bound instanceof UnixDomainSocketAddress unix
                ? new SocketFile(unix.getPath(), identityOf(unix.getPath()))
                : null;
    }

    /** Adds the remedy to a failed bind, if a file is in the way. */
    public static IOException explain(SocketAddress local, IOException failure) {
        if (!(failure instanceof BindException
                && local instanceof UnixDomainSocketAddress unix
                && Files.exists(unix.getPath(), LinkOption.NOFOLLOW_LINKS))) {
            return failure;
        }
        IOException explained = new BindException(failure.getMessage()
                + "; the file exists, so if it is the socket of a server that no longer runs, delete it");
        return (IOException) explained.initCause(failure.getCause());
    }

    /** Whether the address names a socket's file, or one of the few other kinds that are neither data nor directory. */
    public static boolean existsAt(SocketAddress address) {
        try {
            return address instanceof UnixDomainSocketAddress unix
                    && Files.readAttributes(unix.getPath(), BasicFileAttributes.class)
                            .isOther();
        } catch (IOException e) {
            return false;
        }
    }

    private static @Nullable Object identityOf(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                .fileKey();
    }

    /** Call before closing the socket, which until then keeps the identity from being reused. */
    public void remove() {
        try {
            // A successor may already have taken the path over.
            if (Objects.equals(identity, identityOf(path))) {
                Files.delete(path);
            }
        } catch (IOException e) {
            // Either it is gone, or it is not ours to remove and the next bind will say so.
        }
    }
}
