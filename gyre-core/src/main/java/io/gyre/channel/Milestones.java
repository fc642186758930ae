package io.gyre.channel;

import io.gyre.loop.Promise;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The places in a write queue's stream where a flush completes or a file starts. Made for the first of either. */
final class Milestones {
    private record Flush(long position, Promise<@Nullable Void> sent) {}

    private final ArrayDeque<Flush> flushes = new ArrayDeque<>(2);
    private final ArrayDeque<FileTransfer> files = new ArrayDeque<>(2);
    private long position;
    private long fileBytes;

    long fileBytes() {
        return fileBytes;
    }

    void addFlush(long bytesAhead, Promise<@Nullable Void> sent) {
        flushes.add(new Flush(position + bytesAhead + fileBytes, sent));
        completeFlushes();
    }

    void addFile(long bytesAhead, FileTransfer file) {
        file.queuedAt = position + bytesAhead + fileBytes;
        files.add(file);
        fileBytes += file.remaining();
    }

    /** The file whose turn it is, if any. */
    @Nullable
    FileTransfer currentFile() {
        FileTransfer file = files.peek();
        return file != null && file.queuedAt <= position ? file : null;
    }

    long bytesBeforeFile() {
        return files.isEmpty() ? Long.MAX_VALUE : files.element().queuedAt - position;
    }

    void advance(long bytes) {
        FileTransfer file = currentFile();
        if (file != null) {
            fileBytes -= bytes;
            file.advance(bytes);
            if (file.remaining() == 0) {
                files.remove();
            }
        }
        position += bytes;
        completeFlushes();
    }

    private void completeFlushes() {
        while (!flushes.isEmpty() && flushes.element().position <= position) {
            flushes.remove().sent.succeed(null);
        }
    }

    void fail(Throwable cause) {
        fileBytes = 0;
        while (!files.isEmpty()) {
            files.remove().fail(cause);
        }
        while (!flushes.isEmpty()) {
            flushes.remove().sent.fail(cause);
        }
    }
}
