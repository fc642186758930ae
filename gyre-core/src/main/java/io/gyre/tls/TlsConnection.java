package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.StageContext;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.tls.internal.Alert;
import io.gyre.tls.internal.AlertException;
import io.gyre.tls.internal.Loops;
import io.gyre.tls.internal.RecordLayer;
import java.time.Duration;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * TLS on one connection: its life cycle, and its records once the {@link Handshake} has succeeded. Every method runs in
 * a callback of its stage.
 *
 * <p>It decrypts one record for each callback. The layers above have then dealt with all that came before the next, so
 * a pause, the end of the handshake, a close_notify and a bad record each take effect at their place in the stream.
 */
final class TlsConnection implements Handshake.Listener {
    /** A connection only moves down this list, and may skip to the end. */
    private enum State {
        /** Writes are held, and input goes to the handshake. */
        HANDSHAKING,
        ESTABLISHED,
        /** The peer has sent close_notify. Under TLS 1.3 this side may go on writing. */
        INPUT_CLOSED,
        /** It has closed or failed, and sends and delivers nothing more. */
        CLOSED
    }

    private final StageContext<Buffer, Buffer> context;
    private final Records records;
    private final Promise<TlsSession> session;

    /** Plaintext that waits for the handshake, or for the rest of its batch. */
    private final Buffer gathered;

    /** What the engine has produced, on its way to a neighbour. Empty between callbacks. */
    private final Buffer produced;

    private State state = State.HANDSHAKING;

    /** Present exactly while the state is {@code HANDSHAKING}. */
    private @Nullable Handshake handshake;

    /** Present exactly while the state is {@code ESTABLISHED} or {@code INPUT_CLOSED}. */
    private @Nullable RecordLayer engine;

    /** How much of the engine's native memory is counted against the group's limit. */
    private int chargedBytes;

    TlsConnection(StageContext<Buffer, Buffer> context) {
        this.context = context;
        records = new Records(context.newBuffer());
        gathered = context.newBuffer();
        produced = context.newBuffer();
        session = context.channel().<TlsSession>newPromise().uncancellable();
    }

    LoopFuture<TlsSession> session() {
        return session;
    }

    boolean serves(StageContext<?, ?> other) {
        return other == context;
    }

    boolean isBetweenRecords() {
        return records.isBetweenRecords();
    }

    private void moveTo(State next) {
        assert next.compareTo(state) > 0 : state + " cannot become " + next;
        state = next;
        if (handshake != null) {
            handshake.cancel();
            handshake = null;
        }
        if (next == State.CLOSED && engine != null) {
            engine.dispose();
            engine = null;
        }
        chargeNativeMemory();
    }

    private void chargeNativeMemory() {
        int bytes = engine == null ? 0 : engine.nativeBytes();
        if (bytes != chargedBytes) {
            Loops.charge(context.channel().loop(), bytes - chargedBytes);
            chargedBytes = bytes;
        }
    }

    /** What this connection holds outside the heap and the pools. */
    int nativeBytes() {
        return handshake != null ? handshake.nativeBytes() : chargedBytes;
    }

    private boolean mayEncrypt() {
        return state == State.ESTABLISHED || state == State.INPUT_CLOSED;
    }

    private RecordLayer engine() {
        return requireNonNull(engine);
    }

    // The handshake.

    void begin(Endpoint endpoint) {
        handshake = new Handshake(context, endpoint, records, this);
        handshake.begin();
    }

    @Override
    public void handshakeSucceeded(RecordLayer ready, TlsSession agreed) {
        engine = ready;
        moveTo(State.ESTABLISHED);
        session.succeed(agreed);
        context.fire(agreed);
        flush();
        checkForEndLater();
    }

    @Override
    public void handshakeFailed(Throwable cause) {
        fail(cause);
    }

    // Input.

    void receive(Buffer input) {
        switch (state) {
            case HANDSHAKING -> requireNonNull(handshake).receive(input);
            case ESTABLISHED -> receiveRecord(input);
            case INPUT_CLOSED, CLOSED -> input.clear();
        }
        checkForEndLater();
    }

    private void receiveRecord(Buffer input) {
        try {
            Buffer record = records.next(input);
            if (record != null && record.getByte(0) == Records.ALERT) {
                // It gets a callback of its own, so that the writes of other threads arrive first.
                Buffer alert = records.setAside(record);
                context.execute(() -> decryptAlert(alert));
            } else if (record != null) {
                decrypt(record);
            }
        } catch (SSLException | RuntimeException e) {
            engineFailed(e);
        }
    }

    /** Under TLS 1.2 a close_notify ends our output too, so this is the last chance for replies. */
    private void decryptAlert(Buffer record) {
        try {
            if (state == State.ESTABLISHED) {
                encrypt(1);
                decrypt(record);
            }
        } catch (SSLException | RuntimeException e) {
            engineFailed(e);
        }
    }

    private void decrypt(Buffer record) throws SSLException {
        if (record.getByte(0) == Records.HANDSHAKE) {
            throw renegotiation();
        }
        boolean goesOn = engine().decrypt(record, Records.length(record), produced);
        if (!produced.isEmpty()) {
            context.deliver(produced);
        }
        if (!goesOn) {
            moveTo(State.INPUT_CLOSED);
            context.endInput();
        }
        engine().answer(produced);
        sendProduced();
        chargeNativeMemory();
    }

    /** The stream below has ended, though records that came before its end may still be unread. */
    void streamEnded() {
        records.markEnded();
        checkForEnd();
    }

    /** The check waits for a later callback, so that the layers above first get what this one has delivered. */
    private void checkForEndLater() {
        if (records.hasEnded() && context.unreadBytes() == 0) {
            var _ = context.schedule(this::checkForEnd, Duration.ZERO);
        }
    }

    /** Anybody on the path can end the stream, so only a close_notify makes that a clean end. */
    private void checkForEnd() {
        if (context.unreadBytes() > 0) {
            return;
        }
        if (state == State.ESTABLISHED) {
            flush();
            fail(new TlsTruncatedException());
        } else if (handshake != null && !handshake.isWorking()) {
            fail(Handshake.peerLeft());
        }
    }

    // Output.

    void write(Buffer plaintext) {
        context.hold(plaintext.size());
        gathered.write(plaintext);
        if (gathered.size() >= Records.MAX_PLAINTEXT) {
            tryToEncrypt(Records.MAX_PLAINTEXT);
        }
    }

    void flush() {
        tryToEncrypt(1);
    }

    private void tryToEncrypt(int multiple) {
        try {
            if (mayEncrypt()) {
                encrypt(multiple);
            }
        } catch (SSLException | RuntimeException e) {
            engineFailed(e);
        }
    }

    /** Sends what is gathered, down to a multiple of so many bytes. */
    private void encrypt(int multiple) throws SSLException {
        int length = gathered.size() - gathered.size() % multiple;
        if (length > 0) {
            engine().encrypt(gathered, length, produced);
            sendProduced();
            context.release(length);
        }
    }

    private void sendProduced() {
        if (!produced.isEmpty()) {
            context.write(produced);
        }
    }

    // The ways to end.

    void shutdownOutput() {
        if (state == State.HANDSHAKING) {
            var _ = session.addListener(_ -> context.execute(this::shutdownOutput));
        } else if (mayEncrypt()) {
            sendCloseNotify();
            context.shutdownOutput();
        }
    }

    void close() {
        // A close with a cause may have cut the stream short, and a close_notify would say that it is whole.
        if (state != State.CLOSED && context.closeCause() == null) {
            sendCloseNotify();
        }
        markClosed(null);
        context.close();
    }

    private void sendCloseNotify() {
        try {
            if (handshake != null) {
                handshake.closeOutput(produced);
            } else {
                engine().closeOutput(produced);
            }
            sendProduced();
        } catch (SSLException | RuntimeException e) {
            fail(e);
        }
    }

    /**
     * Sends the alert that the engine has ready, if any. It never sends close_notify, which would claim a clean end.
     */
    private void engineFailed(Exception cause) {
        if (mayEncrypt()) {
            // The session of a connection that has failed must not be resumed.
            session.resultNow().sslSession().invalidate();
            engine().abort(cause, produced);
            sendProduced();
        }
        fail(cause);
    }

    private void fail(Throwable cause) {
        markClosed(cause);
        gathered.clear();
        produced.clear();
        context.fail(cause);
    }

    /** Also disposes of the engine, and calls off the handshake if it is still going on. Later calls do nothing. */
    void markClosed(@Nullable Throwable cause) {
        if (state != State.CLOSED) {
            moveTo(State.CLOSED);
        }
        if (!session.isDone()) {
            session.fail(
                    cause != null
                            ? cause
                            : new SSLHandshakeException("the channel was closed during the TLS handshake"));
        }
    }

    /** Renegotiation would let a peer spend our processor at will, and become somebody else in mid-stream. */
    static SSLException renegotiation() {
        return new AlertException(Alert.UNEXPECTED_MESSAGE, "the peer asked to renegotiate, which is not supported");
    }
}
