package io.gyre.transport.socket;

import java.io.IOException;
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
