package io.gyre.tls;

import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;

/**
 * Gives each thread a generator of its own. The JDK's default has one lock for the whole JVM, and a loop needs random
 * bytes even after the handshake: for each session ticket that a client gets, and for each record of a CBC cipher.
 */
final class PerThreadRandom extends SecureRandom {
    private static final long serialVersionUID = 1;

    private static final ThreadLocal<SecureRandom> OF_THREAD = ThreadLocal.withInitial(() -> {
        try {
            return SecureRandom.getInstance("DRBG");
        } catch (NoSuchAlgorithmException _) {
            // A JVM that is confined to certified providers has only their generator.
            return new SecureRandom();
        }
    });

    /** Every other way to draw a number comes through here. */
    @Override
    public void nextBytes(byte[] bytes) {
        OF_THREAD.get().nextBytes(bytes);
    }
}
