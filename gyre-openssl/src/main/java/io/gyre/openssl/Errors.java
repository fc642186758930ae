package io.gyre.openssl;

import static io.gyre.openssl.C.ERR_clear_error;
import static io.gyre.openssl.C.ERR_peek_error;
import static io.gyre.openssl.C.ERR_reason_error_string;

import io.gyre.tls.internal.Alert;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;

/**
 * libssl's queue of errors. It belongs to the thread, and an entry that one connection left there would make libssl
 * report the next call of any other as failed. So it is emptied before each such call, and after each failure.
 */
final class Errors {
    private static final int LIBRARY_SHIFT = 23;
    private static final int LIBRARY_SSL = 20;
    private static final int REASON_MASK = 0x7f_ffff;

    /** An alert from the peer is reported as this reason plus its number. */
    private static final int FIRST_ALERT_REASON = 1000;

    private Errors() {}

    static void clear() {
        if (ERR_peek_error.call() != 0) {
            ERR_clear_error.call();
        }
    }

    /** The error for a call that fails only for lack of memory, or over a setting that libssl refuses. */
    static IllegalStateException failed(String function) {
        return new IllegalStateException(function + " failed: " + describe(takeFirst()));
    }

    /** The error for a connection on which libssl has given up. */
    static SSLException ofConnection(boolean duringHandshake) {
        long error = takeFirst();
        int alert = (int) (error & REASON_MASK) - FIRST_ALERT_REASON;
        if (error >>> LIBRARY_SHIFT == LIBRARY_SSL && alert >= 0 && alert <= 0xff) {
            return Alert.received(alert, duringHandshake);
        }
        return duringHandshake
                ? new SSLHandshakeException("the TLS handshake failed: " + describe(error))
                : new SSLException("TLS failed: " + describe(error));
    }

    /** The first entry is the cause, and the others follow from it. */
    private static long takeFirst() {
        long error = ERR_peek_error.call();
        ERR_clear_error.call();
        return error;
    }

    private static String describe(long error) {
        long text = ERR_reason_error_string.call(error);
        return text == 0 ? "libssl's error " + Long.toHexString(error) : Library.MEMORY.getString(text);
    }
}
