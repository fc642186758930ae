package io.gyre.transport.socket;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.OpenFile;
import java.io.IOException;

/**
 * Where a stream's send takes its bytes from: a first {@link Segment}, or a {@link FilePart}. A socket keeps either in
 * one field of type {@code Object}, as a second field would cost every connection memory.
 */
public final class SendSources {
    /** A file from a position on. */
    public record FilePart(OpenFile file, long position) {}

    private SendSources() {}

    /** Returns how many of the bytes were taken: 0 if there is no room. */
    public static long send(Transfers transfers, RawSocket stream, Object source, long bytes) throws IOException {
        return source instanceof FilePart part
                ? transfers.sendFile(stream, part.file, part.position, bytes)
                : transfers.send(stream, (Segment) source, bytes);
    }
}
