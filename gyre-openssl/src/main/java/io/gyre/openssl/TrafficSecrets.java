package io.gyre.openssl;

import static io.gyre.openssl.C.CRYPTO_clear_free;
import static io.gyre.openssl.C.CRYPTO_zalloc;
import static io.gyre.openssl.Library.MEMORY;
import static io.gyre.openssl.TrafficKey.MAX_SECRET_BYTES;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

/**
 * The first application traffic secrets of a TLS 1.3 handshake. libssl gives them out only as lines for a key log
 * (SSLKEYLOGFILE): a label, the client's random and the secret, in hex. They go from there to native memory, never to a
 * String.
 */
final class TrafficSecrets {
    private static final String[] LABELS = {"CLIENT_TRAFFIC_SECRET_0 ", "SERVER_TRAFFIC_SECRET_0 "};
    private static final int CLIENT = 0;
    private static final int SERVER = 1;
    private static final int RANDOM_DIGITS = 64;

    private final int[] lengths = new int[2];
    private long block;

    /** Keeps the secret of a line that has one of the two labels. */
    void readKeyLog(long line) {
        for (int side = CLIENT; side <= SERVER; side++) {
            if (startsWith(line, LABELS[side])) {
                keep(side, line + LABELS[side].length() + RANDOM_DIGITS + 1);
            }
        }
    }

    private static boolean startsWith(long line, String label) {
        for (int index = 0; index < label.length(); index++) {
            if (MEMORY.get(JAVA_BYTE, line + index) != label.charAt(index)) {
                return false;
            }
        }
        return true;
    }

    private void keep(int side, long hex) {
        if (block == 0) {
            block = CRYPTO_zalloc.require(2 * MAX_SECRET_BYTES, 0, 0);
        }
        int length = 0;
        for (long at = hex; length < MAX_SECRET_BYTES && MEMORY.get(JAVA_BYTE, at) != 0; at += 2) {
            int value = digit(MEMORY.get(JAVA_BYTE, at)) << 4 | digit(MEMORY.get(JAVA_BYTE, at + 1));
            MEMORY.set(JAVA_BYTE, address(side) + length++, (byte) value);
        }
        lengths[side] = length;
    }

    /** It uses no branch and no table, so its time does not depend on the secret. Only letters have bit 6 set. */
    private static int digit(byte character) {
        return (character & 0xf) + 9 * (character >> 6);
    }

    private long address(int side) {
        return block + (long) side * MAX_SECRET_BYTES;
    }

    /** Whether a TLS 1.3 server has sent its Finished, which is when its own secret is derived. */
    boolean hasServers() {
        return lengths[SERVER] > 0;
    }

    /** Makes the key for what the client sends, or for what the server does. The caller frees it. */
    TrafficKey newKey(boolean clients, Algorithms algorithms, boolean encrypting, long sequence) {
        int side = clients ? CLIENT : SERVER;
        if (lengths[side] != algorithms.hashBytes()) {
            throw new IllegalStateException("libssl did not give out the " + LABELS[side].strip());
        }
        return new TrafficKey(algorithms, encrypting, address(side), sequence);
    }

    /** Wipes them. It may be called again. */
    void free() {
        CRYPTO_clear_free.call(block, 2 * MAX_SECRET_BYTES, 0, 0);
        block = 0;
        lengths[CLIENT] = 0;
        lengths[SERVER] = 0;
    }
}
