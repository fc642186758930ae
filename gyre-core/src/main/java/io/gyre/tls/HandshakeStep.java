package io.gyre.tls;

import io.gyre.buffer.Buffer;
import io.gyre.tls.internal.Handshaker;
import io.gyre.tls.internal.Handshaker.Progress;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Gives a handshaker some of the peer's records, and carries what came of it back to the loop. One thread at a time.
 */
final class HandshakeStep {
    private final Handshaker handshaker;
    private final Buffer input;
    private final Buffer output = new Buffer();
    private Progress progress = Progress.NEEDS_WORK;
    private @Nullable Exception failure;

    /** The input is a heap buffer of whole records, which the step takes over. */
    HandshakeStep(Handshaker handshaker, Buffer input) {
        this.handshaker = handshaker;
        this.input = input;
    }

    /** Does the step, off the loop. */
    HandshakeStep run() {
        try {
            progress = handshaker.step(input, output);
        } catch (SSLException | RuntimeException e) {
            failure = e;
        }
        return this;
    }

    /** Does what is cheap enough for the loop, and returns whether that was all. If not, {@link #run} must follow. */
    boolean runQuickly(boolean mayBeAlert) {
        try {
            progress = handshaker.quickStep(input, mayBeAlert, output);
        } catch (SSLException | RuntimeException e) {
            failure = e;
        }
        return failure != null || progress != Progress.NEEDS_WORK;
    }

    /** The records to send, which after a failure end with the alert. */
    Buffer output() {
        return output;
    }

    boolean finishedHandshake() {
        return progress == Progress.FINISHED;
    }

    @Nullable
    Exception failure() {
        return failure;
    }
}
