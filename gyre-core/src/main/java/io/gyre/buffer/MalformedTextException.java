package io.gyre.buffer;

/** Bytes are not valid in a charset, or text cannot be represented in one. Gyre never substitutes a character. */
public final class MalformedTextException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    MalformedTextException(String message, Throwable cause) {
        super(message, cause);
    }
}
