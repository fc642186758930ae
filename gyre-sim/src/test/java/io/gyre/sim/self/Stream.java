package io.gyre.sim.self;

import io.gyre.buffer.Bytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;

/** One direction of a connection: a known run of random bytes, and how far each end has got in it. */
final class Stream {
    static final int LONGEST = 1 << 20;

    private static final int STARTS = 1 << 16;
    private static final byte[] PATTERN = new byte[LONGEST + STARTS];

    /** The pattern on disk. */
    static final Path FILE;

    static {
        new SplittableRandom(0).nextBytes(PATTERN);
        try {
            FILE = Files.write(Files.createTempFile("gyre-pattern", null), PATTERN);
            FILE.toFile().deleteOnExit();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final int start;

    /** The bytes in writes that were accepted, and in those too that were refused. */
    int accepted;

    int offered;

    /** Where a write was made that its encoder throws on, or past the end. */
    int poisonedAt = Integer.MAX_VALUE;

    /** The bytes that the reader has taken, and those too that it has looked at and left. */
    int taken;

    int seen;

    /** Whether a relay gave up its connect. If the system had just finished that, the reader sees an empty stream. */
    boolean neverRelayed;

    Stream(int salt) {
        start = Math.floorMod(salt, STARTS);
    }

    int fileOffset() {
        return start + accepted;
    }

    Bytes next(int length) {
        offered = Math.max(offered, accepted + length);
        return Bytes.copyOf(PATTERN, fileOffset(), length);
    }

    /** How much must arrive if nothing goes wrong. */
    int due() {
        return neverRelayed ? 0 : Math.min(accepted, poisonedAt);
    }

    /** Whether these are exactly the bytes that come next. */
    boolean continuesWith(Bytes bytes) {
        int end = taken + bytes.size();
        seen = Math.max(seen, end);
        return end <= Math.min(offered, poisonedAt)
                && Arrays.equals(bytes.toByteArray(), 0, bytes.size(), PATTERN, start + taken, start + end);
    }
}
