package io.gyre.bench.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.random.RandomGenerator;
import java.util.zip.CRC32C;

/** The shapes of a message. Its size always includes the framing. */
public enum Format {
    RAW,
    LINES,
    /** A 4-byte big-endian length, then the payload. */
    FRAMES,
    /** A frame that holds a six-digit number, a space, a word, and the CRC-32C of those. */
    STAGES;

    byte[] message(int size, RandomGenerator random) {
        byte[] bytes = new byte[size];
        for (int i = 0; i < size; i++) {
            bytes[i] = (byte) random.nextInt('a', 'z' + 1);
        }
        ByteBuffer message = ByteBuffer.wrap(bytes);
        switch (this) {
            case RAW -> {}
            case LINES -> message.put(size - 1, (byte) '\n');
            case FRAMES -> message.putInt(0, size - Integer.BYTES);
            case STAGES -> {
                message.putInt(size - Integer.BYTES);
                message.put((random.nextInt(100_000, 1_000_000) + " ").getBytes(US_ASCII));
                var checksum = new CRC32C();
                checksum.update(bytes, Integer.BYTES, size - 2 * Integer.BYTES);
                message.putInt(size - Integer.BYTES, (int) checksum.getValue());
            }
        }
        return bytes;
    }
}
