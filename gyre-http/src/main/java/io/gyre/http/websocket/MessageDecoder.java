package io.gyre.http.websocket;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.buffer.MalformedTextException;
import io.gyre.channel.Decoder;
import io.gyre.channel.Limits;
import java.io.IOException;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/**
 * Reads frames, puts their messages together, and passes control frames to a {@link Listener}. It takes a payload as it
 * arrives, so the channel's limits on unread input do not bound a message.
 */
final class MessageDecoder implements Decoder<Message> {
    static final String TEXT = "a text message";

    /** Hears of all that is not a message, in its place among the messages. */
    interface Listener {
        /** Returns a buffer that counts towards the group's memory, and lasts as long as the connection. */
        Buffer newBuffer();

        void onPing(Bytes payload);

        void onPong(Bytes payload);

        /** Nothing follows this. */
        void onPeerClose(CloseStatus status);

        /** A message has begun, and has to wait for more input. */
        void onPartialMessage();

        /** A message has cost the work of this many bytes: its own, and those of the window that was loaded for it. */
        void onInflated(int bytes);

        /** The decoder is about to throw this, and nothing follows. */
        void onBadInput(Exception error);
    }

    private enum Mode {
        DELIVERING,

        /** The channel is closing. Frames are read only to find the peer's close frame. */
        SKIPPING,

        /** A close frame or bad input has arrived, and the rest means nothing. */
        ENDED
    }

    private final Listener listener;
    private final Role role;
    private final @Nullable DeflateTerms deflate;
    private final int maxEmptyFragments;
    private volatile int maxMessageBytes;

    private Mode mode = Mode.DELIVERING;
    private @Nullable PartialMessage partial;

    /** The buffer that the pipeline offers to {@link #decode}, with whatever has not been read. */
    private @Nullable Buffer input;

    // Each is made when it is first needed.
    private @Nullable Buffer gathered;
    private @Nullable Buffer window;

    MessageDecoder(Listener listener, Role role, @Nullable DeflateTerms deflate, WebSocketSettings settings) {
        this.listener = listener;
        this.role = role;
        this.deflate = deflate;
        maxEmptyFragments = settings.maxEmptyFragments();
        maxMessageBytes = settings.maxMessageBytes();
    }

    /** Any thread. */
    void setMaxMessageBytes(int bytes) {
        maxMessageBytes = bytes;
    }

    /** The message that has begun and not ended, if there is one. */
    @Nullable
    PartialMessage partialMessage() {
        return partial;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // This spares each message the collector's write barrier.
    public @Nullable Message decode(Buffer in, Limits limits) throws IOException {
        if (input != in) {
            input = in;
        }
        return step(in);
    }

    /** The {@link Session} has already judged the end of input. */
    @Override
    public @Nullable Message decodeLast(Buffer in, Limits limits) {
        return null;
    }

    boolean hasSeenInput() {
        return input != null;
    }

    /** Stops making messages. Returns the input that was not yet read, for the caller to {@link #skim}. */
    Buffer startSkipping() {
        if (mode == Mode.DELIVERING) {
            mode = Mode.SKIPPING;
        }
        Buffer rest = listener.newBuffer();
        return input == null || input.isEmpty() ? rest : rest.write(input);
    }

    /** Reads all that it can, for the control frames alone. */
    void skim(Buffer in) throws IOException {
        assert mode != Mode.DELIVERING;
        int before;
        do {
            before = in.size();
            var _ = step(in);
        } while (in.size() < before);
    }

    /** Reads up to one frame. It takes some bytes unless it needs more. */
    private @Nullable Message step(Buffer in) throws IOException {
        try {
            if (mode == Mode.ENDED) {
                in.clear();
                return null;
            }
            return partial != null && partial.isInFrame() ? readPayload(partial, in) : readFrame(in);
        } catch (IOException | MalformedTextException error) {
            end();
            listener.onBadInput(error);
            throw error;
        }
    }

    private @Nullable Message readFrame(Buffer in) throws IOException {
        int size = in.size();
        if (size < Short.BYTES) {
            return null;
        }
        int first = in.getByte(0) & 0xff;
        int second = in.getByte(1) & 0xff;
        boolean masked = (second & Frames.MASKED) != 0;
        boolean alone =
                partial == null && (first == (Frames.FINAL | Frames.TEXT) || first == (Frames.FINAL | Frames.BINARY));
        if (!alone || masked != (role == Role.SERVER)) {
            checkStart(first, second);
        }
        int headerBytes = Frames.headerBytes(second);
        if (size < headerBytes) {
            return null;
        }
        long length = Frames.payloadLength(in, second);
        int key = masked ? in.getInt(headerBytes - Integer.BYTES) : 0;
        boolean arrived = length <= size - headerBytes;
        if (alone && arrived && length <= maxMessageBytes && mode == Mode.DELIVERING) {
            return wholeMessage(first & Frames.OPCODE, takePayload(in, headerBytes, (int) length, key));
        }
        if (!Frames.isControl(first & Frames.OPCODE)) {
            in.skip(headerBytes);
            return readPayload(startFrame(first, length, key), in);
        }
        if (arrived) {
            control(first & Frames.OPCODE, takePayload(in, headerBytes, (int) length, key));
        }
        return null;
    }

    /** Refuses all that the first two bytes of a frame can get wrong. */
    private void checkStart(int first, int second) throws ProtocolException {
        int opcode = first & Frames.OPCODE;
        boolean mayBeCompressed = deflate != null && (opcode == Frames.TEXT || opcode == Frames.BINARY);
        if ((first & (mayBeCompressed ? Frames.RESERVED : Frames.RESERVED | Frames.COMPRESSED)) != 0) {
            throw new ProtocolException("a frame has a reserved bit set");
        }
        if (((second & Frames.MASKED) != 0) != (role == Role.SERVER)) {
            throw new ProtocolException(
                    role == Role.SERVER ? "a client's frame is not masked" : "a server's frame is masked");
        }
        switch (opcode) {
            case Frames.CONTINUATION -> require(partial != null, "a continuation frame has no message to continue");
            case Frames.TEXT, Frames.BINARY -> require(partial == null, "a message began before the last had ended");
            case Frames.CLOSE, Frames.PING, Frames.PONG -> {
                require((first & Frames.FINAL) != 0, "a control frame is fragmented");
                require(
                        (second & Frames.SHORT_LENGTH) <= Frames.MAX_CONTROL_BYTES,
                        "a control frame is over 125 bytes");
            }
            default -> throw new ProtocolException("a frame has the reserved opcode " + opcode);
        }
    }

    private static void require(boolean condition, String otherwise) throws ProtocolException {
        if (!condition) {
            throw new ProtocolException(otherwise);
        }
    }

    private static Bytes takePayload(Buffer in, int headerBytes, int length, int key) {
        if (key != 0) {
            in.mask(headerBytes, length, key);
        }
        Bytes payload = in.getBytes(headerBytes, length);
        in.skip(headerBytes + length);
        return payload;
    }

    private static Message wholeMessage(int opcode, Bytes payload) {
        if (opcode == Frames.TEXT) {
            Utf8.requireValid(payload, TEXT);
        }
        return Message.received(opcode, payload);
    }

    private void control(int opcode, Bytes payload) throws ProtocolException {
        switch (opcode) {
            case Frames.PING -> listener.onPing(payload);
            case Frames.PONG -> listener.onPong(payload);
            default -> {
                CloseStatus status = CloseStatus.fromPayload(payload);
                end();
                listener.onPeerClose(status);
            }
        }
    }

    private PartialMessage startFrame(int first, long length, int key) throws IOException {
        if (partial == null) {
            if (gathered == null) {
                gathered = listener.newBuffer();
            }
            partial = new PartialMessage(first, gathered);
        }
        if (mode == Mode.DELIVERING) {
            partial.checkFrame(first, length, maxMessageBytes, maxEmptyFragments);
        }
        partial.startFrame(first, length, key);
        return partial;
    }

    private @Nullable Message readPayload(PartialMessage message, Buffer in) throws IOException {
        if (mode == Mode.SKIPPING) {
            message.skip(in);
            partial = message.isComplete() ? null : message;
            return null;
        }
        message.gather(in);
        if (!message.isComplete()) {
            listener.onPartialMessage();
            return null;
        }
        partial = null;
        if (window == null && message.isCompressed() && deflate != null && deflate.peerKeepsContext()) {
            window = listener.newBuffer();
        }
        Message whole = message.finish(window, maxMessageBytes);
        if (message.isCompressed()) {
            listener.onInflated(whole.bytes().size() + (window == null ? 0 : window.size()));
        }
        return whole;
    }

    private void end() {
        mode = Mode.ENDED;
        partial = null;
        if (gathered != null) {
            gathered.clear();
        }
    }
}
