package io.gyre.sim;

import io.gyre.driver.OpenFile;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;

/** A real file that a simulated socket sends from. Disks are not simulated. */
record SimFile(Path path, FileChannel channel, long size) implements OpenFile {
    static SimFile open(Path path) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
        if (!attributes.isRegularFile()) {
            throw new FileSystemException(path.toString(), null, "not a regular file");
        }
        return new SimFile(path, FileChannel.open(path), attributes.size());
    }

    /** At least one byte. */
    byte[] read(long position, int most) throws IOException {
        byte[] bytes = new byte[most];
        int count = channel.read(ByteBuffer.wrap(bytes), position);
        if (count <= 0) {
            throw new EOFException("send of " + path + " failed: the file ends at or before byte " + position);
        }
        return count == most ? bytes : Arrays.copyOf(bytes, count);
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
