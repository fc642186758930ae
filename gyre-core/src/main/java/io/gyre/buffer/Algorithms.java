package io.gyre.buffer;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Scan;
import io.gyre.buffer.internal.Segment;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.List;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Runs checksums, digests and compression over bytes where they are.
 *
 * <p>A view of pooled memory cannot be revoked, and whoever kept one would later see another connection's bytes. So
 * only the JDK's own classes get views, since they are known neither to keep nor to change them. All others get copies.
 */
final class Algorithms {
    private static final byte[] NO_INPUT = {};

    private Algorithms() {}

    static void checksum(ByteSequence source, int index, int length, Checksum checksum) {
        Class<?> type = checksum.getClass();
        boolean trusted = type == CRC32.class || type == CRC32C.class || type == Adler32.class;
        if (trusted && source instanceof Bytes bytes) {
            checksum.update(bytes.array, index, length);
        } else if (!trusted || !checksumFirstSegment(source.chain().first, index, length, checksum)) {
            input(source, index, length, trusted).forEach(checksum::update);
        }
    }

    /** Covers the usual small message with no allocation, and returns false if the range goes beyond the segment. */
    private static boolean checksumFirstSegment(@Nullable Segment first, int index, int length, Checksum checksum) {
        if (first == null || first.array == null || index > first.length() - length) {
            return false;
        }
        checksum.update(first.array, first.head + index, length);
        return true;
    }

    static void digest(ByteSequence source, int index, int length, MessageDigest digest) {
        // The JDK wraps a third party's digest in a class of its own, so the provider has to be checked too.
        boolean trusted = isFromJdk(digest) && digest.getProvider() != null && isFromJdk(digest.getProvider());
        input(source, index, length, trusted).forEach(digest::update);
    }

    private static boolean isFromJdk(Object object) {
        return object.getClass().getModule().equals(Object.class.getModule());
    }

    private static List<ByteBuffer> input(ByteSequence source, int index, int length, boolean trusted) {
        return trusted
                ? Scan.views(source.chain(), index, length)
                : List.of(ByteBuffer.wrap(source.getBytes(index, length).array));
    }

    static void deflate(ByteSequence source, int index, int length, Deflater deflater, boolean finish, Buffer out) {
        boolean trusted = deflater.getClass() == Deflater.class;
        Buffer target = target(source, out, trusted);
        try {
            for (ByteBuffer view : input(source, index, length, trusted)) {
                deflater.setInput(view);
                while (!deflater.needsInput()) {
                    if (deflater.finished()) {
                        throw new IllegalStateException("the deflater's stream has ended: reset() it, and end a stream"
                                + " with the finish argument and not with finish()");
                    }
                    fill(target, Integer.MAX_VALUE, room -> deflater.deflate(room, Deflater.NO_FLUSH));
                }
            }
        } finally {
            deflater.setInput(NO_INPUT);
        }
        if (finish) {
            deflater.finish();
            while (!deflater.finished()) {
                fill(target, Integer.MAX_VALUE, deflater::deflate);
            }
        } else {
            flush(deflater, target);
        }
        copyBack(target, out);
    }

    /** A flush is complete once it leaves some of its room unused. */
    private static void flush(Deflater deflater, Buffer target) {
        int count;
        do {
            count = fill(target, Integer.MAX_VALUE, room -> deflater.deflate(room, Deflater.SYNC_FLUSH));
        } while (count > 0 && requireNonNull(target.chain().last).room() == 0);
    }

    static int inflate(ByteSequence source, int index, int length, Inflater inflater, int maxBytes, Buffer out)
            throws DataFormatException {
        if (maxBytes < 0) {
            throw new IllegalArgumentException("maxBytes must not be negative: " + maxBytes);
        }
        boolean trusted = inflater.getClass() == Inflater.class;
        Buffer target = target(source, out, trusted);
        int used = 0;
        int allowed = maxBytes;
        try {
            for (ByteBuffer view : input(source, index, length, trusted)) {
                inflater.setInput(view);
                // The inflater may hold output back when its input is spent, so only an empty result shows the end.
                // It also runs at the limit, since the end of a stream is input that needs no room.
                int count;
                do {
                    count = fill(target, allowed, inflater::inflate);
                    allowed -= count;
                } while (count > 0 && allowed > 0);
                used += view.position();
                if (view.hasRemaining()) {
                    break;
                }
            }
        } finally {
            inflater.setInput(NO_INPUT);
        }
        copyBack(target, out);
        return used;
    }

    /** Where the output goes first. The room that an untrusted class writes to must not be pooled either. */
    private static Buffer target(ByteSequence source, Buffer out, boolean trusted) {
        if (source == out) {
            throw new IllegalArgumentException("a buffer cannot be written to itself");
        }
        out.checkRange(0, 0); // A buffer that is no longer lent must throw before the stream has moved on.
        return trusted ? out : new Buffer();
    }

    private static void copyBack(Buffer target, Buffer out) {
        if (target != out) {
            out.write(target.readBytes());
        }
    }

    private interface Producer<X extends Exception> {
        int writeTo(ByteBuffer room) throws X;
    }

    /** Lets a producer write at the end of a buffer, and returns how many bytes it wrote. */
    private static <X extends Exception> int fill(Buffer target, int maxBytes, Producer<X> producer) throws X {
        Chain chain = target.chain();
        Segment last = chain.writable(1);
        ByteBuffer room = last.memory.slice(last.tail, Math.min(last.room(), maxBytes));
        try {
            return producer.writeTo(room);
        } finally {
            chain.wrote(last, room.position());
            chain.dropLastIfEmpty();
        }
    }
}
