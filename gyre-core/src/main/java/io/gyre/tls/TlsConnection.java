package io.gyre.tls;

import static javax.net.ssl.SSLEngineResult.HandshakeStatus.FINISHED;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_TASK;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_WRAP;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Pause;
import io.gyre.channel.StageContext;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.net.SocketTimeoutException;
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
 * TLS on one connection. Every method runs in a callback of its stage.
 *
 * <p>It opens one record for each callback. The layers above have then dealt with all that came before the next, so a
 * pause, the end of the handshake, a close_notify and a bad record each take effect at their place in the stream.
 */
final class TlsConnection {
    private interface Work {
        void run() throws SSLException;
    }

    private final StageContext<Buffer, Buffer> context;
    private final SSLEngine engine;
    private final Duration handshakeTimeout;
    private final EngineBuffers buffers = EngineBuffers.ofThisLoop();
    private final Records records;
    private final Promise<TlsSession> handshake;

    /** Plaintext that waits for the handshake, or for the rest of its batch. */
    private final Buffer gathered;

    /** What the engine has produced, on its way to a neighbour. Empty between callbacks. */
    private final Buffer produced;

    private @Nullable LoopFuture<?> deadline;

    /** The handshake's work off the loop. It holds the engine's lock, so the engine is left alone meanwhile. */
    private @Nullable LoopFuture<?> work;

    private @Nullable Pause waitingForWork;
    private boolean established;
    private boolean shutdownWanted;
    private boolean peerClosed;
    private boolean streamEnded;
    private boolean over;

    TlsConnection(StageContext<Buffer, Buffer> context, SSLEngine engine, Duration handshakeTimeout) {
        this.context = context;
        this.engine = engine;
        this.handshakeTimeout = handshakeTimeout;
        records = new Records(context.newBuffer());
        gathered = context.newBuffer();
        produced = context.newBuffer();
        handshake = context.channel().loop().<TlsSession>newPromise().uncancellable();
    }

    LoopFuture<TlsSession> handshake() {
        return handshake;
    }

    boolean serves(StageContext<?, ?> other) {
        return other == context;
    }

    boolean isBetweenRecords() {
        return records.isBetweenRecords();
    }

    // The handshake.

    void begin() {
        deadline = context.schedule(this::timedOut, handshakeTimeout);
        context.demandInput(true);
        if (engine.getUseClientMode()) {
            // A client's hello needs new key pairs.
            offload(engine::beginHandshake);
            return;
        }
        try {
            engine.beginHandshake();
        } catch (SSLException | RuntimeException e) {
            engineFailed(e);
        }
    }

    private void timedOut() {
        fail(new SocketTimeoutException("the TLS handshake did not end within handshakeTimeout = " + handshakeTimeout));
    }

    /** Does what the engine asks for, until it needs input or is at work. */
    private void follow(HandshakeStatus first) throws SSLException {
        boolean finished = false;
        HandshakeStatus status = first;
        while (status == NEED_WRAP || status == FINISHED) {
            finished |= status == FINISHED;
            status = status == FINISHED ? engine.getHandshakeStatus() : wrapOwnRecord();
        }
        sendProduced();
        if (status == NEED_TASK && (finished || established)) {
            throw renegotiation();
        } else if (status == NEED_TASK) {
            offload(this::runDelegatedTasks);
        } else if (finished && !established) {
            establish();
        }
    }

    private HandshakeStatus wrapOwnRecord() throws SSLException {
        SSLEngineResult result = buffers.wrap(engine, gathered, 0, produced);
        if (result.bytesProduced() == 0 && result.getHandshakeStatus() == NEED_WRAP) {
            throw stuck(result);
        }
        return result.getHandshakeStatus();
    }

    private void runDelegatedTasks() {
        for (Runnable task; (task = engine.getDelegatedTask()) != null; ) {
            task.run();
        }
    }

    private void offload(Work heavy) {
        LoopFuture<Boolean> started = context.channel().loop().blocking(() -> {
            heavy.run();
            return true;
        });
        work = started;
        var _ = started.addListener(done -> context.execute(() -> workDone(done.cause())));
    }

    private void workDone(@Nullable Throwable error) {
        if (over) {
            return;
        }
        if (error != null) {
            fail(error);
            return;
        }
        work = null;
        stopWaitingForWork();
        context.demandInput(true);
        context.retryInput();
        try {
            // Whatever the status says: a task that failed is only reported by the next wrap or unwrap.
            follow(NEED_WRAP);
        } catch (SSLException | RuntimeException e) {
            engineFailed(e);
        }
    }

    /** Stops reading, or a fast peer could pass the limit on unread input while the engine is busy. */
    private void waitForWork() {
        if (waitingForWork == null) {
            waitingForWork = context.channel().newPause();
            waitingForWork.pause();
            context.demandInput(false);
        }
    }

    private void stopWaitingForWork() {
        if (waitingForWork != null) {
            waitingForWork.resume();
            waitingForWork = null;
        }
    }

    private void establish() {
        established = true;
        cancelDeadline();
        context.demandInput(false);
        TlsSession session = new TlsSession(engine);
        handshake.succeed(session);
        context.fire(session);
        flush();
        if (shutdownWanted) {
            shutdownOutput();
        }
    }

    private void cancelDeadline() {
        if (deadline != null) {
            deadline.cancel(false);
            deadline = null;
        }
    }

    // Input.

    void receive(Buffer input) {
        if (peerClosed || over) {
            input.clear();
        } else if (work != null) {
            waitForWork();
        } else {
            try {
                Buffer record = records.next(input);
                if (record != null && established && record.getByte(0) == Records.ALERT) {
                    // In a callback of its own, before which the writes of other threads arrive.
                    Buffer alert = records.setAside(record);
                    context.execute(() -> decryptAlert(alert));
                } else if (record != null) {
                    decrypt(record);
                }
            } catch (SSLException | RuntimeException e) {
                engineFailed(e);
            }
            if (streamEnded && context.unreadBytes() == 0) {
                // Later, so that the layers above get this record first.
                var _ = context.schedule(this::streamEnded, Duration.ZERO);
            }
        }
    }

    /** Under TLS 1.2 a close_notify ends our output too, so this is the last chance for replies. */
    private void decryptAlert(Buffer record) {
        try {
            if (!over) {
                encrypt(1);
                decrypt(record);
            }
        } catch (SSLException | RuntimeException e) {
            engineFailed(e);
        }
    }

    private void decrypt(Buffer record) throws SSLException {
        if (established && record.getByte(0) == Records.HANDSHAKE) {
            throw renegotiation();
        }
        SSLEngineResult result = buffers.unwrap(engine, record, produced);
        if (!established && (result.getStatus() == Status.CLOSED || result.bytesProduced() > 0)) {
            throw new SSLHandshakeException("the peer closed or sent data before the TLS handshake had ended");
        }
        if (result.bytesProduced() > 0) {
            context.deliver(produced);
        }
        if (result.getStatus() == Status.CLOSED) {
            peerClosed = true;
            context.endInput();
        } else if (result.bytesConsumed() == 0) {
            throw stuck(result);
        }
        follow(result.getHandshakeStatus());
    }

    /** The stream below has ended. Anybody on the path can cause that, so only a close_notify makes it a clean end. */
    void streamEnded() {
        streamEnded = true;
        if (peerClosed || over || context.unreadBytes() > 0) {
            return;
        }
        flush();
        fail(
                established
                        ? new TlsTruncatedException()
                        : new SSLHandshakeException("the peer closed the connection during the TLS handshake"));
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
            if (established && !over) {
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
            SSLEngineResult result = buffers.wrap(engine, gathered, Records.MAX_PLAINTEXT, produced);
            if (result.bytesProduced() == 0 && result.getHandshakeStatus() != FINISHED) {
                throw result.getStatus() == Status.CLOSED
                        ? new SSLException("cannot send " + gathered.size() + " more bytes: the peer has closed TLS in"
                                + " both directions, as any close does under TLS 1.2")
                        : stuck(result);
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
        shutdownWanted = true;
        if (established && !over) {
            sendCloseNotify();
            context.shutdownOutput();
        }
    }

    void close() {
        // A close with a cause may have cut the stream short, and a close_notify would say that it is whole.
        if (work == null && !over && context.closeCause() == null) {
            sendCloseNotify();
        }
        ended(null);
        context.demandInput(false);
        context.close();
    }

    private void sendCloseNotify() {
        try {
            engine.closeOutbound();
            sendLastRecords();
        } catch (SSLException | RuntimeException e) {
            fail(e);
        }
    }

    private void sendLastRecords() throws SSLException {
        while (buffers.wrap(engine, gathered, 0, produced).bytesProduced() > 0) {
            sendProduced();
        }
    }

    /** Sends the alert that the engine has ready, if any. It never sends close_notify, which would claim a clean end. */
    private void engineFailed(Exception cause) {
        try {
            if (!over && work == null) {
                sendLastRecords();
            }
        } catch (SSLException | RuntimeException _) {
            // An engine may repeat its failure in place of an alert, and the cause is already at hand.
        }
        fail(cause);
    }

    private void fail(Throwable cause) {
        ended(cause);
        gathered.clear();
        produced.clear();
        context.fail(cause);
    }

    /** Calls off the handshake, if it is still going on. */
    void ended(@Nullable Throwable cause) {
        over = true;
        cancelDeadline();
        stopWaitingForWork();
        if (work != null) {
            work.cancel(true);
        }
        if (!handshake.isDone()) {
            handshake.fail(
                    cause != null
                            ? cause
                            : new SSLHandshakeException("the channel was closed during the TLS handshake"));
        }
    }

    /** It would let a peer spend our processor at will, and become somebody else in mid-stream. */
    private static SSLException renegotiation() {
        return new SSLProtocolException("the peer asked to renegotiate, which is not supported");
    }

    private static SSLException stuck(SSLEngineResult result) {
        return new SSLException(
                "the TLS engine makes no progress: " + result.getStatus() + ", " + result.getHandshakeStatus());
    }
}
