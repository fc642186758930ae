package io.gyre.tls;

import static javax.net.ssl.SSLEngineResult.HandshakeStatus.FINISHED;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_TASK;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_WRAP;

import io.gyre.buffer.Buffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Gives an engine some of the peer's records, and lets it work until it needs more. One thread uses a step at a time.
 *
 * <p>All of it runs off the loop, and not only the engine's delegated tasks: the JDK also draws random numbers and uses
 * its session cache inside {@code unwrap}, under locks that all handshakes share.
 */
final class HandshakeStep {
    private final SSLEngine engine;
    private final Buffer input;
    private final boolean first;
    private final Buffer output = new Buffer();
    private boolean finished;
    private @Nullable Exception failure;

    /** The input is a heap buffer of whole records, which the step takes over. */
    HandshakeStep(SSLEngine engine, Buffer input, boolean first) {
        this.engine = engine;
        this.input = input;
        this.first = first;
    }

    /** Does the step, off the loop. */
    HandshakeStep run() {
        var buffers = new EngineBuffers();
        try {
            if (first) {
                engine.beginHandshake();
            }
            follow(engine.getHandshakeStatus(), buffers);
            while (!input.isEmpty()) {
                follow(unwrap(buffers), buffers);
            }
        } catch (SSLException | RuntimeException e) {
            failed(e, buffers);
        }
        return this;
    }

    /** Only decrypts the input, which is cheap enough for the loop. Unless that fails, {@link #run} must follow. */
    void decryptInput(EngineBuffers buffers) {
        try {
            while (!input.isEmpty()) {
                finished |= unwrap(buffers) == FINISHED;
            }
        } catch (SSLException | RuntimeException e) {
            failed(e, buffers);
        }
    }

    /** The records to send, which after a failure end with the alert. */
    Buffer output() {
        return output;
    }

    boolean finishedHandshake() {
        return finished;
    }

    @Nullable
    Exception failure() {
        return failure;
    }

    private HandshakeStatus unwrap(EngineBuffers buffers) throws SSLException {
        SSLEngineResult result = buffers.unwrap(engine, input, new Buffer());
        if (result.getStatus() == Status.CLOSED || result.bytesProduced() > 0) {
            throw new SSLHandshakeException("the peer closed or sent data before the TLS handshake had ended");
        }
        if (result.bytesConsumed() == 0) {
            throw EngineBuffers.noProgress(result);
        }
        return result.getHandshakeStatus();
    }

    private void follow(HandshakeStatus from, EngineBuffers buffers) throws SSLException {
        HandshakeStatus status = from;
        while (status == NEED_WRAP || status == NEED_TASK || status == FINISHED) {
            if (status == FINISHED) {
                finished = true;
                status = engine.getHandshakeStatus();
            } else if (status == NEED_WRAP) {
                status = buffers.wrapOwnRecord(engine, output);
            } else if (finished) {
                throw TlsConnection.renegotiation();
            } else {
                for (Runnable task; (task = engine.getDelegatedTask()) != null; ) {
                    task.run();
                }
                // Whatever the engine's status says, since a task's failure is only reported by the next wrap.
                status = NEED_WRAP;
            }
        }
    }

    private void failed(Exception cause, EngineBuffers buffers) {
        failure = cause;
        buffers.wrapAlert(engine, output);
    }
}
