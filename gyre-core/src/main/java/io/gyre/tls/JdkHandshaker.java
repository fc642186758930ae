package io.gyre.tls;

import static javax.net.ssl.SSLEngineResult.HandshakeStatus.FINISHED;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_TASK;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_WRAP;

import io.gyre.buffer.Buffer;
import io.gyre.tls.internal.Agreement;
import io.gyre.tls.internal.Alert;
import io.gyre.tls.internal.Handshaker;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSession;

/**
 * A handshake on the JDK's engine.
 *
 * <p>All of a step runs off the loop, and not only the engine's delegated tasks: the JDK also draws random numbers and
 * uses its session cache inside {@code unwrap}, under locks that all handshakes share.
 */
final class JdkHandshaker implements Handshaker {
    private enum State {
        NEW,
        UNDER_WAY,
        FINISHED
    }

    private final SSLEngine engine;
    private State state = State.NEW;

    JdkHandshaker(SSLEngine engine) {
        this.engine = engine;
    }

    @Override
    public Progress step(Buffer input, Buffer output) throws SSLException {
        var buffers = new EngineBuffers();
        try {
            if (state == State.NEW) {
                state = State.UNDER_WAY;
                engine.beginHandshake();
            }
            follow(engine.getHandshakeStatus(), buffers, output);
            while (!input.isEmpty()) {
                follow(unwrap(input, buffers), buffers, output);
            }
            return state == State.FINISHED ? Progress.FINISHED : Progress.NEEDS_INPUT;
        } catch (SSLException | RuntimeException e) {
            buffers.wrapAlert(engine, output);
            throw e;
        }
    }

    /** Only decrypts what may be an alert. Whatever else that turns out to be, the engine keeps for the next step. */
    @Override
    public Progress quickStep(Buffer input, boolean mayBeAlert, Buffer output) throws SSLException {
        boolean plainAlert = input.getByte(0) == Records.ALERT && input.size() == Records.HEADER + 2;
        int code = Byte.toUnsignedInt(input.getByte(input.size() - 1));
        try {
            while (mayBeAlert && !input.isEmpty()) {
                if (unwrap(input, EngineBuffers.ofThisLoop()) == FINISHED) {
                    state = State.FINISHED;
                }
            }
            return Progress.NEEDS_WORK;
        } catch (SSLException | RuntimeException e) {
            if (plainAlert && !(e instanceof SSLHandshakeException)) {
                // libssl's clients reject a certificate in plaintext even under TLS 1.3, which the JDK cannot read.
                throw Alert.received(code, true);
            }
            EngineBuffers.ofThisLoop().wrapAlert(engine, output);
            throw e;
        }
    }

    private HandshakeStatus unwrap(Buffer input, EngineBuffers buffers) throws SSLException {
        SSLEngineResult result = buffers.unwrap(engine, input, Records.length(input), new Buffer());
        if (result.getStatus() == Status.CLOSED || result.bytesProduced() > 0) {
            throw new SSLHandshakeException("the peer closed or sent data before the TLS handshake had ended");
        }
        if (result.bytesConsumed() == 0) {
            throw EngineBuffers.noProgress(result);
        }
        return result.getHandshakeStatus();
    }

    private void follow(HandshakeStatus from, EngineBuffers buffers, Buffer output) throws SSLException {
        HandshakeStatus status = from;
        while (status == NEED_WRAP || status == NEED_TASK || status == FINISHED) {
            if (status == FINISHED) {
                state = State.FINISHED;
                status = engine.getHandshakeStatus();
            } else if (status == NEED_WRAP) {
                status = buffers.wrapOwnRecord(engine, output);
            } else if (state == State.FINISHED) {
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

    @Override
    public Result finish() {
        SSLSession session = engine.getSession();
        String protocol = engine.getApplicationProtocol();
        var agreement = new Agreement(
                TlsEngine.JDK,
                session,
                protocol == null || protocol.isEmpty() ? null : protocol,
                IdentityKeyManager.requestedName(session));
        return new Result(agreement, new JdkRecords(engine));
    }

    @Override
    public void closeOutput(Buffer output) throws SSLException {
        new JdkRecords(engine).closeOutput(output);
    }

    @Override
    public int nativeBytes() {
        return 0;
    }

    @Override
    public void dispose() {
        // All that it holds is the collector's.
    }
}
