package io.gyre.contract;

import io.gyre.buffer.Bytes;
import java.util.SplittableRandom;

/** Data to send, in which a lost, repeated or misplaced byte shows. */
public final class Samples {
    public static final int KIB = 1024;
    public static final int MIB = 1024 * KIB;

    private Samples() {}

    /** The same bytes for the same length. */
    public static byte[] array(int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(length).nextBytes(bytes);
        return bytes;
    }

    public static Bytes bytes(int length) {
        return Bytes.copyOf(array(length));
    }

    /** The numbers from {@code from} up to {@code to}, a line each. */
    public static String lines(int from, int to) {
        var text = new StringBuilder();
        for (int i = from; i < to; i++) {
            text.append(i).append('\n');
        }
        return text.toString();
    }
}
