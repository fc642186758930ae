package io.gyre.driver;

import java.io.IOException;

/**
 * A stream to which the kernel may pass another's input, so that the bytes are never copied into the process. It is good
 * for one read. Neither of its events may close a socket or run a user's code, since the read is not over.
 */
public interface SpliceTarget {
    /** A connected stream of the same loop, which has no send in flight. */
    StreamSocket socket();

    /** The read has found input, and the target has taken its first bytes, or none. The rest is received as usual. */
    void took(int bytes);

    /** The target has met a failure, which the kernel will not report again. The input is received as usual. */
    void sendFailed(IOException cause);
}
