package io.gyre.connection;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.Driver;
import io.gyre.driver.OpenFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Output that is not in memory: the part of a file that has yet to be sent. */
public final class Region {
    private final Path path;
    private long position;
    private long remaining;
    private @Nullable OpenFile file;

    public Region(Path path, long offset, long length) {
        if (offset < 0 || length < 0 || offset + length < 0) {
            throw new IllegalArgumentException("not a region of a file: offset " + offset + ", length " + length);
        }
        this.path = requireNonNull(path, "file");
        position = offset;
        remaining = length;
    }

    public Path path() {
        return path;
    }

    public long position() {
        return position;
    }

    public long remaining() {
        return remaining;
    }

    /** Opens the file only when its turn has come, so that a queue of many files holds one descriptor. */
    OpenFile open(Driver driver) throws IOException {
        if (file == null) {
            file = driver.openFile(path);
            requireWithin(file.size());
        }
        return file;
    }

    /** Throws unless a file of this size holds the whole region. */
    public void requireWithin(long size) throws EOFException {
        if (position + remaining > size) {
            throw new EOFException(
                    path + " has " + size + " bytes, but the region to send ends at " + (position + remaining));
        }
    }

    /** Takes bytes off the front. */
    public void advance(long bytes) {
        position += bytes;
        remaining -= bytes;
    }

    void close() {
        if (file != null) {
            file.close();
            file = null;
        }
    }
}
