package io.gyre.tls;

import static java.util.Objects.requireNonNull;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.FINISHED;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_TASK;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_WRAP;

import io.gyre.buffer.Buffer;
import io.gyre.channel.StageContext;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.time.Duration;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLProtocolException;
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

    /** Present once the handshake has succeeded. */
    private @Nullable SSLEngine engine;

    TlsConnection(StageContext<Buffer, Buffer> context) {
        this.context = context;
        records = new Records(context.newBuffer());
        gathered = context.newBuffer();
        produced = context.newBuffer();
        session = context.channel().loop().<TlsSession>newPromise().uncancellable();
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
    }

    private boolean mayEncrypt() {
        return state == State.ESTABLISHED || state == State.INPUT_CLOSED;
    }

    private SSLEngine engine() {
        return requireNonNull(engine);
    }

    // The handshake.

    void begin(Endpoint endpoint) {
        handshake = new Handshake(context, endpoint, records, this);
        handshake.begin();
    }

    @Override
    public void handshakeSucceeded(SSLEngine ready, TlsSession agreed) {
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
        SSLEngineResult result = EngineBuffers.ofThisLoop().unwrap(engine(), record, produced);
        if (result.bytesProduced() > 0) {
            context.deliver(produced);
        }
        if (result.getStatus() == Status.CLOSED) {
            moveTo(State.INPUT_CLOSED);
            context.endInput();
        } else if (result.bytesConsumed() == 0) {
            throw EngineBuffers.noProgress(result);
        }
        answer(result.getHandshakeStatus());
    }

    /** Sends what the engine has to say in reply to a record, such as a key update of its own. */
    private void answer(HandshakeStatus first) throws SSLException {
        HandshakeStatus status = first;
        while (status == NEED_WRAP || status == FINISHED) {
            status = status == FINISHED
                    ? engine().getHandshakeStatus()
                    : EngineBuffers.ofThisLoop().wrapOwnRecord(engine(), produced);
        }
        sendProduced();
        if (status == NEED_TASK) {
            throw renegotiation();
        }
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

    private void tryToEncrypt(int least) {
        try {
            if (mayEncrypt()) {
                encrypt(least);
            }
        } catch (SSLException | RuntimeException e) {
            engineFailed(e);
        }
    }

    /** Sends records for as long as at least so many bytes are gathered. */
    private void encrypt(int least) throws SSLException {
        int before = gathered.size();
        while (gathered.size() >= least) {
            SSLEngineResult result =
                    EngineBuffers.ofThisLoop().wrap(engine(), gathered, Records.MAX_PLAINTEXT, produced);
            if (result.bytesProduced() == 0 && result.getHandshakeStatus() != FINISHED) {
                throw result.getStatus() == Status.CLOSED
                        ? new SSLException("cannot send " + gathered.size() + " more bytes: the peer has closed TLS in"
                                + " both directions, as any close does under TLS 1.2")
                        : EngineBuffers.noProgress(result);
            }
        }
        sendProduced();
        context.release(before - gathered.size());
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
            sendCloseNotify(engine());
            context.shutdownOutput();
        }
    }

    void close() {
        SSLEngine usable = handshake != null ? handshake.idleEngine() : mayEncrypt() ? engine : null;
        // A close with a cause may have cut the stream short, and a close_notify would say that it is whole.
        if (usable != null && context.closeCause() == null) {
            sendCloseNotify(usable);
        }
        markClosed(null);
        context.close();
    }

    private void sendCloseNotify(SSLEngine usable) {
        try {
            usable.closeOutbound();
            EngineBuffers.ofThisLoop().wrapLastRecords(usable, produced);
            sendProduced();
        } catch (SSLException | RuntimeException e) {
            fail(e);
        }
    }

    /** Sends the alert that the engine has ready, if any. It never sends close_notify, which would claim a clean end. */
    private void engineFailed(Exception cause) {
        if (mayEncrypt()) {
            EngineBuffers.ofThisLoop().wrapAlert(engine(), produced);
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

    /** Also calls off the handshake, if it is still going on. Later calls do nothing. */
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
        return new SSLProtocolException("the peer asked to renegotiate, which is not supported");
    }
}
