package io.gyre.tls.internal;

import io.gyre.buffer.Buffer;
import javax.net.ssl.SSLException;

/**
 * An engine's part in one handshake, with no I/O and no clock. The stage cuts the input into records, admits the
 * handshake, times the peer and decides when to close.
 *
 * <p>One thread at a time takes a step, with buffers on the heap. Its input is whole records, of which only the last
 * can end the handshake. A step that throws has appended the alert for the peer, if there is one, and is the last.
 */
public interface Handshaker {
    /** Where a step has left the handshake. */
    enum Progress {
        /** {@link Handshaker#step} must follow, with what is left of the input. */
        NEEDS_WORK,
        NEEDS_INPUT,
        FINISHED
    }

    /** What a finished handshake leaves. Whoever takes it must dispose of the record layer. */
    record Result(Agreement agreement, RecordLayer records) {}

    /**
     * Takes all the input and appends the answer, off the loop: this is where keys are exchanged, signatures made and
     * certificates verified. A client's first step has no input. It never returns {@link Progress#NEEDS_WORK}.
     */
    Progress step(Buffer input, Buffer output) throws SSLException;

    /**
     * Does as much of a step as is cheap enough for the loop, which may be nothing.
     *
     * @param mayBeAlert whether the last record may be an alert. A reset often follows one, and becomes the cause of
     *     the close unless the alert has been read by then.
     */
    Progress quickStep(Buffer input, boolean mayBeAlert, Buffer output) throws SSLException;

    /** Hands over the result, once, after a step has returned {@link Progress#FINISHED}. */
    Result finish();

    /** Appends what tells the peer that this side has given up, if anything. No step may be under way. */
    void closeOutput(Buffer output) throws SSLException;

    /** About how much memory the handshake may hold outside the heap. It does not change. */
    int nativeBytes();

    /**
     * Wipes the keys and frees the native memory that {@link #finish} has not handed over. If a step is under way, that
     * happens when it returns, and a step that has yet to start does nothing. It may be called again.
     */
    void dispose();
}
