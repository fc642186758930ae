package io.gyre.loop.internal;

import java.nio.ByteBuffer;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.random.RandomGenerator;

/** One loop's unpredictable numbers. It draws many at a time, since each call of a secure generator is costly. */
final class SecureNumbers implements RandomGenerator {
    private static final int BATCH_BYTES = 2048;

    private final SecureRandom source = newSource();
    private final ByteBuffer batch = ByteBuffer.allocate(BATCH_BYTES).position(BATCH_BYTES);

    /** The JDK's default generator has one lock for the whole JVM, for which a loop must not wait. */
    private static SecureRandom newSource() {
        try {
            return SecureRandom.getInstance("DRBG");
        } catch (NoSuchAlgorithmException _) {
            // A JVM that is confined to certified providers has only their generator.
            return new SecureRandom();
        }
    }

    @Override
    public int nextInt() {
        return batchWith(Integer.BYTES).getInt();
    }

    @Override
    public long nextLong() {
        return batchWith(Long.BYTES).getLong();
    }

    @SuppressWarnings("ByteBufferBackingArray") // It is the whole of an array of its own.
    private ByteBuffer batchWith(int bytes) {
        if (batch.remaining() < bytes) {
            source.nextBytes(batch.clear().array());
        }
        return batch;
    }
}
