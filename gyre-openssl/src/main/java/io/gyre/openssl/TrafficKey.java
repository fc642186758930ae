package io.gyre.openssl;

import static io.gyre.openssl.C.CRYPTO_clear_free;
import static io.gyre.openssl.C.CRYPTO_zalloc;
import static io.gyre.openssl.C.EVP_CIPHER_CTX_free;
import static io.gyre.openssl.C.EVP_CIPHER_CTX_new;
import static io.gyre.openssl.C.HMAC;
import static io.gyre.openssl.Library.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One direction of a TLS 1.3 connection: its secret, the key and IV that follow from it, and its sequence number.
 * Section numbers are those of RFC 8446. No secret is ever on the heap, where the collector would leave copies of it.
 *
 * <p>{@link #begin} is the only way to a nonce, and it always advances the sequence number. That number goes back only
 * together with a new key. So no nonce is used twice.
 */
final class TrafficKey {
    static final int HEADER_BYTES = 5;
    static final int MAX_SECRET_BYTES = 48;

    private static final ValueLayout.OfLong BIG_LONG = JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

    // The offsets in this key's block of native memory.
    private static final int SECRET = 0;
    private static final int IV = SECRET + MAX_SECRET_BYTES;
    private static final int NONCE = IV + Aead.NONCE_BYTES;
    private static final int COUNT = NONCE + Aead.NONCE_BYTES;
    private static final int TAG = COUNT + Integer.BYTES;
    private static final int HEADER = TAG + Aead.TAG_BYTES;
    private static final int ONE_BYTE = HEADER + HEADER_BYTES;
    private static final int BLOCK_BYTES = ONE_BYTE + 1;

    /** Where the sequence number goes in a nonce. */
    private static final int LAST_EIGHT = Aead.NONCE_BYTES - Long.BYTES;

    private final Algorithms algorithms;
    private final boolean encrypting;
    private long block;
    private long context;
    private long sequence;

    /**
     * Copies a traffic secret.
     *
     * @param sequence how many records libssl has already protected with it
     */
    TrafficKey(Algorithms algorithms, boolean encrypting, long secret, long sequence) {
        this.algorithms = algorithms;
        this.encrypting = encrypting;
        this.sequence = sequence;
        try {
            block = CRYPTO_zalloc.require(BLOCK_BYTES, 0, 0);
            context = EVP_CIPHER_CTX_new.require();
            MemorySegment.copy(MEMORY, secret, MEMORY, block + SECRET, algorithms.hashBytes());
            deriveKeyAndIv();
        } catch (RuntimeException | Error e) {
            free();
            throw e;
        }
    }

    /** How many records this key has protected. */
    long sequence() {
        return sequence;
    }

    /** Section 7.2: replaces the secret with the next, from which the earlier ones cannot be recovered. */
    void update() {
        requireLive();
        try {
            expandLabel("traffic upd", block + SECRET, algorithms.hashBytes());
            deriveKeyAndIv();
        } catch (RuntimeException | Error e) {
            // Half of a new key must never protect a record.
            free();
            throw e;
        }
        sequence = 0;
    }

    /** Section 7.3. */
    private void deriveKeyAndIv() {
        expandLabel("iv", block + IV, Aead.NONCE_BYTES);
        MemorySegment.copy(MEMORY, block + IV, MEMORY, block + NONCE, LAST_EIGHT);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment key = arena.allocate(algorithms.keyBytes());
            try {
                expandLabel("key", key.address(), algorithms.keyBytes());
                Aead.setKey(context, algorithms.cipher(), key.address(), encrypting);
            } finally {
                key.fill((byte) 0);
            }
        }
    }

    /**
     * Section 7.1: HKDF-Expand-Label of the secret, with an empty context. No result is longer than the hash, so
     * HKDF-Expand is the single HMAC of its first round (RFC 5869, section 2.3).
     */
    private void expandLabel(String label, long target, int length) {
        byte[] name = ("tls13 " + label).getBytes(US_ASCII);
        byte[] message = ByteBuffer.allocate(name.length + 5)
                .putShort((short) length)
                .put((byte) name.length)
                .put(name)
                .put((byte) 0) // The context's length.
                .put((byte) 1) // HKDF's round.
                .array();
        try (Arena arena = Arena.ofConfined()) {
            long input = arena.allocateFrom(JAVA_BYTE, message).address();
            MemorySegment output = arena.allocate(algorithms.hashBytes());
            try {
                HMAC.require(
                        algorithms.hash(),
                        block + SECRET,
                        algorithms.hashBytes(),
                        input,
                        message.length,
                        output.address(),
                        0);
                MemorySegment.copy(output, 0, MEMORY, target, length);
            } finally {
                output.fill((byte) 0);
            }
        }
    }

    /**
     * Starts a record. Its nonce is the IV XOR the sequence number (section 5.3), and its additional data is its header
     * (section 5.2).
     *
     * @param header the five bytes, as a big-endian number
     */
    void begin(long header) {
        requireLive();
        long number = sequence;
        // It would take centuries to overflow, but then it throws and does not wrap.
        sequence = Math.incrementExact(number);
        MEMORY.set(BIG_LONG, block + NONCE + LAST_EIGHT, MEMORY.get(BIG_LONG, block + IV + LAST_EIGHT) ^ number);
        Aead.setNonce(context, block + NONCE);
        writeHeader(header, block + HEADER);
        Aead.update(context, block + HEADER, 0, HEADER_BYTES, block + COUNT);
    }

    static void writeHeader(long header, long target) {
        for (int index = 0; index < HEADER_BYTES; index++) {
            MEMORY.set(JAVA_BYTE, target + index, (byte) (header >>> ((HEADER_BYTES - 1 - index) * Byte.SIZE)));
        }
    }

    /** Encrypts or decrypts the record's next bytes. The two addresses may be the same. */
    void crypt(long source, long target, int length) {
        requireLive();
        Aead.update(context, source, target, length, block + COUNT);
    }

    /** Encrypts or decrypts the record's next byte. */
    byte crypt(byte value) {
        requireLive();
        MEMORY.set(JAVA_BYTE, block + ONE_BYTE, value);
        crypt(block + ONE_BYTE, block + ONE_BYTE, 1);
        return MEMORY.get(JAVA_BYTE, block + ONE_BYTE);
    }

    /** Ends a record that was encrypted. */
    void writeTag(long target) {
        requireLive();
        Aead.writeTag(context, target, block + COUNT);
    }

    /** Ends a record that was decrypted, and returns whether it is genuine. The tag comes as two big-endian halves. */
    boolean verifyTag(long first, long second) {
        requireLive();
        MEMORY.set(BIG_LONG, block + TAG, first);
        MEMORY.set(BIG_LONG, block + TAG + Long.BYTES, second);
        return Aead.verifyTag(context, block + TAG, block + COUNT);
    }

    private void requireLive() {
        if (block == 0) {
            throw new IllegalStateException("this traffic key has been freed");
        }
    }

    /** Wipes and frees everything. It may be called again, as both functions accept NULL. */
    void free() {
        EVP_CIPHER_CTX_free.call(context);
        context = 0;
        CRYPTO_clear_free.call(block, BLOCK_BYTES, 0, 0);
        block = 0;
    }
}
