package io.gyre.openssl;

import static io.gyre.openssl.TrafficKey.HEADER_BYTES;
import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.tls.internal.Agreement;
import io.gyre.tls.internal.Alert;
import io.gyre.tls.internal.AlertException;
import io.gyre.tls.internal.Handshaker;
import io.gyre.tls.internal.Policy.Role;
import io.gyre.tls.internal.RecordLayer;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Takes libssl through one handshake, and then hands its keys or its state to a record layer. */
final class OpenSslHandshaker implements Handshaker {
    /** Decides who frees the native memory, as the loop may dispose of a handshake while a step has it. */
    private enum State {
        IDLE,
        IN_STEP,
        DISPOSED
    }

    private final AtomicReference<State> state = new AtomicReference<>(State.IDLE);
    private final Negotiation negotiation;

    /** Present from the first step until the handshake has finished. */
    private @Nullable Ssl ssl;

    private @Nullable Result result;

    OpenSslHandshaker(Negotiation negotiation) {
        this.negotiation = negotiation;
    }

    @Override
    public Progress step(Buffer input, Buffer output) throws SSLException {
        if (!state.compareAndSet(State.IDLE, State.IN_STEP)) {
            throw new SSLException("the TLS handshake has been called off");
        }
        try {
            return shakeHands(input.readBytes().toByteArray(), output);
        } finally {
            if (!state.compareAndSet(State.IN_STEP, State.IDLE)) {
                free();
            }
        }
    }

    /**
     * A TLS 1.3 server that asks for no certificate has only a Finished left to check, which takes less time than going
     * to another thread. An encrypted alert is not told from the end of a chain of certificates, which must not be
     * verified on the loop.
     */
    @Override
    public Progress quickStep(Buffer input, boolean mayBeAlert, Buffer output) throws SSLException {
        boolean awaitsFinished =
                negotiation.role() == Role.SERVER && negotiation.secrets().hasServers();
        boolean isAlert = ssl != null && input.getByte(0) == Tls13Records.ALERT;
        return awaitsFinished || isAlert ? step(input, output) : Progress.NEEDS_WORK;
    }

    private Progress shakeHands(byte[] records, Buffer output) throws SSLException {
        if (ssl == null) {
            ssl = negotiation.start();
        }
        boolean hasSentFinished =
                negotiation.role() != Role.CLIENT && negotiation.secrets().hasServers();
        boolean finished;
        byte[] answer;
        try {
            finished = Callbacks.shakeHands(ssl, records, negotiation);
        } finally {
            answer = ssl.takeOutput();
            output.write(answer);
        }
        if (!finished && hasSentFinished && answer.length > 0) {
            // They would be under the application key, and takeKeys would use their nonces again.
            throw new IllegalStateException("libssl sent records between its Finished and the client's");
        } else if (!finished) {
            return Progress.NEEDS_INPUT;
        }
        result = conclude(ssl, answer);
        ssl = null;
        return Progress.FINISHED;
    }

    /** If it returns, the result owns the SSL or it has been freed. */
    private Result conclude(Ssl finished, byte[] lastFlight) throws SSLException {
        long cipher = C.SSL_get_current_cipher.require(finished.pointer());
        CipherSuite suite = CipherSuite.withId((int) C.SSL_CIPHER_get_protocol_id.call(cipher) & 0xffff);
        Agreement agreement = negotiation.conclude(finished.pointer(), suite);
        if (suite.version().equals(CipherSuite.TLS13)) {
            return new Result(agreement, takeKeys(finished, Algorithms.of(suite), lastFlight));
        }
        if (negotiation.role() == Role.CLIENT) {
            negotiation.saveSession(finished);
        }
        finished.shrinkQueues();
        return new Result(agreement, new Tls12Records(finished));
    }

    /**
     * libssl does not tell its sequence numbers, but they follow from the protocol. It has read nothing beyond the
     * peer's Finished. A client's last flight is all under its handshake key. A server's is the tickets that answer the
     * client's Finished, which are its first records under the application key.
     */
    private RecordLayer takeKeys(Ssl finished, Algorithms algorithms, byte[] lastFlight) {
        boolean client = negotiation.role() == Role.CLIENT;
        int maxFragment = maxFragment(finished);
        TrafficSecrets secrets = negotiation.secrets();
        TrafficKey readKey = secrets.newKey(!client, algorithms, false, 0);
        TrafficKey writeKey;
        try {
            writeKey = secrets.newKey(client, algorithms, true, client ? 0 : countRecords(lastFlight));
        } catch (RuntimeException | Error e) {
            readKey.free();
            throw e;
        }
        secrets.free();
        if (!client) {
            finished.free();
        }
        return new Tls13Records(readKey, writeKey, maxFragment, client ? new Tickets(finished, negotiation) : null);
    }

    private static int countRecords(byte[] records) {
        ByteBuffer wire = ByteBuffer.wrap(records);
        int count = 0;
        for (int at = 0; at < records.length; at += HEADER_BYTES + wire.getChar(at + HEADER_BYTES - Short.BYTES)) {
            count++;
        }
        return count;
    }

    /** RFC 6066, section 4: the codes 1 to 4 stand for 2^9 to 2^12 bytes. */
    private static int maxFragment(Ssl finished) {
        long session = C.SSL_get_session.require(finished.pointer());
        int code = (int) C.SSL_SESSION_get_max_fragment_length.call(session) & 0xff;
        return code >= 1 && code <= 4 ? 256 << code : RecordLayer.MAX_PLAINTEXT;
    }

    private record Tickets(Ssl ssl, Negotiation negotiation) implements TicketReader {
        @Override
        public void read(byte[] record, boolean endsTicket) throws SSLException {
            try {
                ssl.readTickets(record);
            } catch (SSLException e) {
                // libssl's own alert is never taken from it, as its sequence number may be one that has been used.
                throw new AlertException(Alert.DECODE_ERROR, "the server sent a bad session ticket: " + e.getMessage());
            }
            if (endsTicket) {
                negotiation.saveSession(ssl);
            }
        }

        @Override
        public void free() {
            ssl.free();
        }
    }

    @Override
    public Result finish() {
        Result finished = requireNonNull(result);
        result = null;
        return finished;
    }

    @Override
    public void closeOutput(Buffer output) {
        // libssl sends no close_notify in mid-handshake, and the end of the stream tells the peer as much.
    }

    @Override
    public int nativeBytes() {
        return Ssl.HANDSHAKE_BYTES;
    }

    @Override
    public void dispose() {
        if (state.getAndSet(State.DISPOSED) == State.IDLE) {
            free();
        }
    }

    private void free() {
        negotiation.secrets().free();
        if (ssl != null) {
            ssl.free();
        }
        if (result != null) {
            result.records().dispose();
        }
    }
}
