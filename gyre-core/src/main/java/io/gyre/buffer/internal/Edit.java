package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

/** Changes a chain's bytes in place. Bytes that belong to an immutable value are first replaced with a copy. */
public final class Edit {
    private Edit() {}

    private interface Change {
        /**
         * Changes {@code count} bytes of a segment from {@code at} on, which follow {@code done} bytes of the range.
         */
        void apply(Segment segment, int at, int count, int done);
    }

    /** Overwrites {@code width} bytes with a big-endian number. */
    public static void setNumber(Chain chain, int index, int width, long value) {
        change(chain, index, width, (segment, at, count, done) -> {
            for (int i = 0; i < count; i++) {
                Memory.putByte(segment, at + i, (byte) (value >>> ((width - 1 - done - i) * Byte.SIZE)));
            }
        });
    }

    /** XORs bytes with a big-endian key that repeats from the first of them on. */
    public static void mask(Chain chain, int index, int length, int key) {
        change(chain, index, length, (segment, at, count, done) -> {
            int rotated = Integer.rotateLeft(key, done % Integer.BYTES * Byte.SIZE);
            long twice = (long) rotated << Integer.SIZE | Integer.toUnsignedLong(rotated);
            int i = 0;
            for (; i <= count - Long.BYTES; i += Long.BYTES) {
                Memory.xorLong(segment, at + i, twice);
            }
            for (; i < count; i++) {
                long keyByte = Long.rotateLeft(twice, (i % Long.BYTES + 1) * Byte.SIZE);
                Memory.putByte(segment, at + i, (byte) (Memory.getByte(segment, at + i) ^ keyByte));
            }
        });
    }

    private static void change(Chain chain, int index, int length, Change change) {
        if (length == 0) {
            return;
        }
        Scan.Place place = Scan.locate(chain, index);
        Segment segment = place.segment();
        int skipped = (int) (index - place.index());
        int done = 0;
        while (true) {
            if (segment.isImmutable()) {
                segment = chain.replaceWithCopy(segment);
            }
            int count = Math.min(length - done, segment.length() - skipped);
            change.apply(segment, segment.head + skipped, count, done);
            done += count;
            if (done == length) {
                return;
            }
            segment = requireNonNull(segment.next);
            skipped = 0;
        }
    }
}
