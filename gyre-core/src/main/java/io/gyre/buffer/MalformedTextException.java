package io.gyre.buffer;

import org.jspecify.annotations.Nullable;

/**
 * Bytes are not valid in a charset, or text cannot be represented in one. Gyre never substitutes a character. Any
 * thread may use it.
 */
public final class MalformedTextException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    /** Creates the error, for a decoder of your own. */
    public MalformedTextException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
