package io.gyre.http;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;

/** Frames the bodies that are written to a codec, and refuses any part that would break a message's framing. */
final class ContentEncoder {
    private enum State {
        BETWEEN_MESSAGES,
        SENDING,

        /** The message carries no body, as for a HEAD, so its parts are dropped. */
        DROPPING,

        /** A body that ends at the close has been written, so anything more would pass for part of it. */
        FINISHED
    }

    private State state = State.BETWEEN_MESSAGES;
    private long framing;
    private long written;

    /** Checks that a head with this body may be written now. */
    void checkHead(Body body) {
        if (state != State.BETWEEN_MESSAGES) {
            throw new IllegalStateException(
                    state == State.FINISHED
                            ? "a head was written behind a body that ends at the close"
                            : "a head was written before the end of the last message's body");
        }
        if (!(body instanceof BytesBody || body instanceof PartsBody)) {
            throw new IllegalArgumentException("a codec takes a body of bytes, or Body.inParts() and then the parts");
        }
    }

    /** The head has been written. */
    void begin(Body body, long bodyFraming, boolean carried, Buffer out) {
        framing = bodyFraming;
        written = 0;
        state = carried ? State.SENDING : State.DROPPING;
        if (body instanceof BytesBody whole) {
            encode(new Content.Data(whole.bytes()), out);
            encode(Content.END, out);
        }
    }

    void encode(Content content, Buffer out) {
        if (state == State.BETWEEN_MESSAGES || state == State.FINISHED) {
            throw new IllegalStateException("content was written with no head before it whose body is in parts");
        }
        boolean ends = content instanceof Content.End;
        if (state == State.SENDING) {
            written += content instanceof Content.Data(Bytes bytes) ? bytes.size() : 0;
            if (framing >= 0 && (ends ? written != framing : written > framing)) {
                throw new IllegalStateException(written + " bytes were written for a body of " + framing);
            }
            Wire.writeContent(content, framing == Framing.CHUNKED, out);
        }
        if (ends) {
            state = state == State.SENDING && framing == Framing.UNTIL_CLOSE ? State.FINISHED : State.BETWEEN_MESSAGES;
        }
    }
}
