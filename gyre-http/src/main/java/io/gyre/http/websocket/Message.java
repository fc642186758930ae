package io.gyre.http.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Bytes;
import io.gyre.buffer.MalformedTextException;
import io.gyre.channel.Sized;
import org.jspecify.annotations.Nullable;

/**
 * A whole WebSocket message, text or binary. It is immutable, so any thread may use it. It holds its bytes as they go
 * on the wire, and keeps their compressed form too, so writing it to many channels repeats neither step.
 */
public abstract sealed class Message implements Sized {
    private final Bytes bytes;

    /** Threads that race to fill it compute the same immutable value, so it needs no lock. */
    private @Nullable Bytes compressed;

    private Message(Bytes bytes) {
        this.bytes = requireNonNull(bytes, "bytes");
    }

    /**
     * {@return a text message}
     *
     * @throws MalformedTextException if the text has an unpaired surrogate
     */
    public static Text text(String text) {
        return new Text(Bytes.of(text));
    }

    /**
     * {@return a text message of bytes that are already UTF-8}
     *
     * @throws MalformedTextException if they are not
     */
    public static Text text(Bytes utf8) {
        Utf8.requireValid(utf8, "a text message");
        return new Text(utf8);
    }

    /** {@return a binary message} */
    public static Binary binary(Bytes bytes) {
        return new Binary(bytes);
    }

    /** The caller has checked the UTF-8 of a text. */
    static Message received(int opcode, Bytes payload) {
        return opcode == Frames.TEXT ? new Text(payload) : new Binary(payload);
    }

    /** {@return the content, which for a text is its UTF-8} */
    public final Bytes bytes() {
        return bytes;
    }

    @Override
    public final long estimatedBytes() {
        return bytes.size();
    }

    final int opcode() {
        return this instanceof Text ? Frames.TEXT : Frames.BINARY;
    }

    /** The payload for a peer whose window holds the whole message, or is the largest. */
    final Bytes compressed() {
        Bytes known = compressed;
        if (known == null) {
            known = Compressor.compress(bytes, Compressor.LARGEST_WINDOW_BITS);
            compressed = known;
        }
        return known;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof Message message && opcode() == message.opcode() && bytes.equals(message.bytes);
    }

    @Override
    public final int hashCode() {
        return 31 * bytes.hashCode() + opcode();
    }

    /** {@return the kind and the size, never the content} */
    @Override
    public final String toString() {
        return getClass().getSimpleName() + "[" + bytes.size() + " bytes]";
    }

    /** A message of text, whose bytes are valid UTF-8. Any thread may use it. */
    public static final class Text extends Message {
        private Text(Bytes utf8) {
            super(utf8);
        }

        /** {@return the text} Each call makes a new string, and a message that is only passed on needs none. */
        public String text() {
            return bytes().toString(UTF_8);
        }
    }

    /** A message of any bytes. Any thread may use it. */
    public static final class Binary extends Message {
        private Binary(Bytes bytes) {
            super(bytes);
        }
    }
}
