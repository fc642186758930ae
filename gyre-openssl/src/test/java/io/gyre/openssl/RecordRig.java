package io.gyre.openssl;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gyre.buffer.Buffer;
import io.gyre.tls.internal.Alert;
import io.gyre.tls.internal.AlertException;
import io.gyre.tls.internal.RecordLayer;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import javax.net.ssl.SSLException;

/** A {@link Tls13Records} and the reference keys of its peer. All that it is given is scattered over segments. */
final class RecordRig implements AutoCloseable {
    static final List<CipherSuite> SUITES = List.of(
            CipherSuite.TLS_AES_128_GCM_SHA256,
            CipherSuite.TLS_AES_256_GCM_SHA384,
            CipherSuite.TLS_CHACHA20_POLY1305_SHA256);

    final ReferenceKey peerWrites;
    final ReferenceKey peerReads;

    /** The records that a client has passed on as tickets. */
    final List<byte[]> tickets = new ArrayList<>();

    private final Pool pool = new Pool();
    private final Random random = new Random(1);
    private final Tls13Records records;
    private final Buffer plaintext = pool.newBuffer();
    private final Buffer output = pool.newBuffer();

    RecordRig(
            CipherSuite suite,
            byte[] readSecret,
            byte[] writeSecret,
            long writeSequence,
            int maxFragment,
            boolean client) {
        peerWrites = new ReferenceKey(suite, readSecret, 0);
        peerReads = new ReferenceKey(suite, writeSecret, writeSequence);
        TicketReader reader = new TicketReader() {
            @Override
            public void read(byte[] record, boolean endsTicket) {
                tickets.add(record);
            }

            @Override
            public void free() {}
        };
        records = new Tls13Records(
                key(suite, false, readSecret, 0),
                key(suite, true, writeSecret, writeSequence),
                maxFragment,
                client ? reader : null);
    }

    static RecordRig server() {
        return of(SUITES.getFirst(), false);
    }

    static RecordRig client() {
        return of(SUITES.getFirst(), true);
    }

    static RecordRig of(CipherSuite suite, boolean client) {
        return of(suite, 0, RecordLayer.MAX_PLAINTEXT, client);
    }

    static RecordRig of(CipherSuite suite, long writeSequence, int maxFragment, boolean client) {
        int length = Algorithms.of(suite).hashBytes();
        return new RecordRig(suite, noise(length, 1), noise(length, 2), writeSequence, maxFragment, client);
    }

    static TrafficKey key(CipherSuite suite, boolean encrypting, byte[] secret, long sequence) {
        try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocateFrom(JAVA_BYTE, secret).address();
            return new TrafficKey(Algorithms.of(suite), encrypting, address, sequence);
        }
    }

    static byte[] noise(int length, long seed) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    /** Passes one record, and returns false if it was a close_notify. */
    boolean receive(byte[] record) throws SSLException {
        Buffer input = pool.scatter(record, random);
        try {
            boolean goesOn = records.decrypt(input, record.length, plaintext);
            assertTrue(input.isEmpty(), "the record was taken");
            records.answer(output);
            return goesOn;
        } catch (SSLException e) {
            records.abort(e, output);
            throw e;
        } finally {
            input.clear();
        }
    }

    byte[] delivered() {
        return Pool.drain(plaintext);
    }

    void expectDelivery(byte[] record, byte[] content) throws SSLException {
        assertTrue(receive(record));
        assertArrayEquals(content, delivered());
    }

    /** Checks that a record delivers nothing, and that the peer is sent this alert and nothing else. */
    void expectRefusal(Alert alert, byte[] record) {
        assertEquals(
                alert, assertThrows(AlertException.class, () -> receive(record)).alert());
        assertEquals(0, delivered().length, "bytes delivered");
        ByteBuffer sent = sent();
        assertArrayEquals(new byte[] {2, (byte) alert.code(), 21}, peerReads.open(sent));
        assertFalse(sent.hasRemaining());
    }

    ByteBuffer send(byte[] data) throws SSLException {
        Buffer source = pool.scatter(data, random);
        try {
            records.encrypt(source, data.length, output);
            assertTrue(source.isEmpty(), "the plaintext was taken");
        } finally {
            source.clear();
        }
        return sent();
    }

    ByteBuffer closeOutput() {
        records.closeOutput(output);
        return sent();
    }

    ByteBuffer sent() {
        return ByteBuffer.wrap(Pool.drain(output));
    }

    @Override
    public void close() {
        records.dispose();
        records.dispose();
        plaintext.clear();
        output.clear();
        pool.close();
    }
}
