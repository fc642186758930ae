package io.gyre.channel;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Lease;
import org.jspecify.annotations.Nullable;

/** Runs a decoder, an encoder or both. A direction that has neither passes through. */
final class CodecNode extends Node {
    /** Room for a frame's header or delimiter, so that the longest frame allowed can arrive whole. */
    private static final int FRAMING_BYTES = 4096;

    private static final int MOST_MESSAGES_FROM_NOTHING = 10_000;

    private static final int SMALL_BYTES = 1024;

    /** Whether the stream is, of late, one of messages that are worth moving to a heap scratch segment. */
    private boolean smallMessages = true;

    private @Nullable Decoder<?> decoder;
    private final @Nullable Encoder<Object> encoder;

    @SuppressWarnings("unchecked") // The builder's types say what the encoder is given.
    CodecNode(Connection connection, @Nullable Decoder<?> decoder, @Nullable Encoder<?> encoder) {
        super(connection);
        this.decoder = decoder;
        this.encoder = (Encoder<Object>) encoder;
    }

    boolean encodes() {
        return encoder != null;
    }

    @Override
    boolean ignoresInput() {
        return decoder == null;
    }

    /** The bytes that the decoder had left are taken away, and may come back changed. */
    void inputTaken() {
        if (decoder != null && !(decoder instanceof Forgetting)) {
            decoder = new Forgetting(decoder);
        }
    }

    @Override
    boolean passesStream() {
        return decoder == null && streamed;
    }

    @Override
    void receive(Object message) {
        if (decoder == null) {
            above().enqueue(message);
            above().drain();
        } else {
            addBytes((Buffer) message);
        }
    }

    @Override
    void offerBytes() {
        if (decoder == null) {
            super.offerBytes();
        } else {
            decodeAll(decoder);
        }
    }

    /** The hot loop: one message at a time, each taken to the handler before the next is decoded. */
    private void decodeAll(Decoder<?> decoder) {
        Buffer in = bytes();
        Chain chain = BUFFERS.chain(in);
        if (smallMessages) {
            chain.moveToHeapScratch();
        }
        Connection connection = this.connection;
        Inbound inbound = connection.inbound;
        Lease lease = connection.lease;
        HandlerNode handler = connection.top();
        int fromNothing = 0;
        long lastLength = 0;
        do {
            long before = chain.size;
            Limits limits = connection.limits;
            Object message;
            try {
                message = decoder.decode(in, limits);
            } catch (Throwable error) {
                failInput(error);
                return;
            }
            boolean consumed = chain.size < before;
            if (message != null) {
                lastLength = before - chain.size;
                if (above == handler && handler.waiting == null) {
                    handler.receive(message);
                } else {
                    pass(message);
                }
                lease.endLoan(chain);
            } else if (!consumed) {
                smallMessages = lastLength < SMALL_BYTES && chain.size < SMALL_BYTES;
                awaitMoreBytes(Math.max(limits.maxUnreadBytes(), (long) limits.maxFrameBytes() + FRAMING_BYTES));
                return;
            }
            fromNothing = consumed ? 0 : fromNothing + 1;
            if (fromNothing > MOST_MESSAGES_FROM_NOTHING) {
                failInput(endless(decoder));
                return;
            }
        } while (inbound.mayRun(this));
    }

    private void pass(Object message) {
        Node next = above();
        if (next instanceof HandlerNode && next.waiting == null) {
            next.receive(message);
            return;
        }
        next.enqueue(message);
        next.drain();
        for (Node node = next; message instanceof Buffer && node != null; node = node.above) {
            node.keepFirstMessage();
        }
    }

    @Override
    void end() {
        for (int fromNothing = 0; decoder != null; ) {
            long before = unreadBytes();
            Object message;
            try {
                message = decoder.decodeLast(bytes(), connection.limits);
            } catch (Throwable error) {
                failInput(error);
                return;
            }
            if (message == null) {
                break;
            }
            fromNothing = unreadBytes() < before ? 0 : fromNothing + 1;
            if (fromNothing > MOST_MESSAGES_FROM_NOTHING) {
                failInput(endless(decoder));
                return;
            }
            Chain source = BUFFERS.chain(bytes());
            pass(message);
            connection.lease.endLoan(source);
            if (!connection.inbound.mayRun(this)) {
                endHandled = false;
                return;
            }
        }
        endInputAbove();
    }

    private static IllegalStateException endless(Decoder<?> decoder) {
        return new IllegalStateException(decoder.getClass().getName() + " keeps returning messages and takes no bytes");
    }

    @Override
    void write(Object message) {
        if (failed) {
            return;
        }
        Node next = below();
        if (encoder == null) {
            next.write(message);
            return;
        }
        Buffer out = next.sink();
        if (encode(encoder, message, out)) {
            next.write(out);
        }
    }

    @Override
    void write(Object message, WriteQueue queue) {
        if (below instanceof Wire && encoder != null && !failed) {
            encode(encoder, message, queue.sink());
        } else {
            write(message);
        }
    }

    private boolean encode(Encoder<Object> encoder, Object message, Buffer out) {
        Chain chain = BUFFERS.chain(out);
        long before = chain.size;
        try {
            encoder.encode(message, out);
            return true;
        } catch (Throwable error) {
            chain.truncate(before);
            failed = true;
            connection.badOutput(error);
            return false;
        }
    }

    @Override
    Buffer sink() {
        // A Buffer written to an encoder is a message of its own, so it cannot share the bytes below.
        return encoder == null ? below().sink() : new Buffer();
    }

    @Override
    void signal(Signal signal) {
        if (failed && signal.kind() != Signal.Kind.CLOSE) {
            signal.fail(connection.closedError());
        } else {
            below().signal(signal);
        }
    }

    @Override
    void event(Object event) {
        above().event(event);
    }

    @Override
    void call(Action action) {
        throw new AssertionError("a codec has no callbacks but its own");
    }

    /** Shows a decoder an empty input before the next bytes, so that it forgets how far it had searched. */
    private final class Forgetting implements Decoder<Object> {
        private final Decoder<?> real;

        Forgetting(Decoder<?> real) {
            this.real = real;
        }

        @Override
        public @Nullable Object decode(Buffer in, Limits limits) throws Exception {
            Object owed = forget(limits);
            return owed != null ? owed : real.decode(in, limits);
        }

        @Override
        public @Nullable Object decodeLast(Buffer in, Limits limits) throws Exception {
            Object owed = forget(limits);
            return owed != null ? owed : real.decodeLast(in, limits);
        }

        /** Returns any message that needed no more bytes. Once there is none, the real decoder has its place back. */
        private @Nullable Object forget(Limits limits) throws Exception {
            Object owed = decoder == this ? real.decode(new Buffer(), limits) : null;
            if (owed == null && decoder == this) {
                decoder = real;
            }
            return owed;
        }
    }
}
