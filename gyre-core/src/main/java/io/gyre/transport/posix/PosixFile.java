package io.gyre.transport.posix;

import io.gyre.driver.OpenFile;
import io.gyre.transport.socket.Arguments;
import io.gyre.transport.socket.PathBytes;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A regular file's descriptor, open for reading. */
public final class PosixFile implements OpenFile {
    private final Path path;
    private final long size;
    private int fd;

    private PosixFile(Path path, int fd, long size) {
        this.path = path;
        this.fd = fd;
        this.size = size;
    }

    public static PosixFile open(Path path) throws IOException {
        Arguments.checkSendable(path);
        byte[] name = PathBytes.of(path.toAbsolutePath());
        try (Scratch scratch = new Scratch(name.length + 1)) {
            scratch.memory.put(0, name);
            // open is variadic, but reads no variadic argument unless it creates a file.
            int fd = scratch.call(Libc.OPEN, scratch.address, Abi.O_RDONLY.value | Abi.O_CLOEXEC.value, 0);
            if (fd < 0) {
                throw failure(fd, path);
            }
            long size = scratch.callLong(Libc.LSEEK, fd, 0, Abi.SEEK_END.value, 0, 0, 0, 0);
            if (size < 0) {
                Scratch.closeDescriptor(fd);
                throw failure(size, path);
            }
            return new PosixFile(path, fd, size);
        }
    }

    private static IOException failure(long result, Path path) {
        if (Errno.ENOENT.is(result)) {
            return new NoSuchFileException(path.toString());
        }
        return Errno.EACCES.is(result)
                ? new AccessDeniedException(path.toString())
                : new FileSystemException(path.toString(), null, Errno.text(result));
    }

    /** The descriptor, or -1 once closed. */
    public int fd() {
        return fd;
    }

    public Path path() {
        return path;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public void close() {
        if (fd >= 0) {
            Scratch.closeDescriptor(fd);
            fd = -1;
        }
    }
}
