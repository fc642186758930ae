package io.gyre.channel;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Lease;
import io.gyre.connection.ConnectionState;
import io.gyre.connection.Sender;
import org.jspecify.annotations.Nullable;

/** Runs a decoder, an encoder or both. A direction that has neither passes through. */
final class CodecNode extends Node {
    /** Room for a frame's header or delimiter, so that the longest frame allowed can arrive whole. */
    private static final int FRAMING_BYTES = 4096;

    private static final int MAX_MESSAGES_FROM_NOTHING = 10_000;

    private static final int SMALL_BYTES = 1024;

    /** Whether the stream is, of late, one of messages that are worth moving to a heap scratch segment. */
    private boolean smallMessages = true;

    private @Nullable Decoder<?> decoder;
    private final @Nullable Encoder<Object> encoder;

    @SuppressWarnings("unchecked") // The builder's types say what the encoder is given.
    CodecNode(PipelineRunner runner, @Nullable Decoder<?> decoder, @Nullable Encoder<?> encoder) {
        super(runner);
        this.decoder = decoder;
        this.encoder = (Encoder<Object>) encoder;
    }

    boolean encodes() {
        return encoder != null;
    }

    /** Whether a message that is written here reaches this very encoder untouched. */
    boolean encodesWith(Encoder<?> other) {
        return encoder == null ? output() instanceof CodecNode below && below.encodesWith(other) : encoder == other;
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
        return decoder == null && isOnStream();
    }

    @Override
    void receive(Object message) {
        if (decoder != null) {
            addBytes((Buffer) message);
        } else if (isStream(message)) {
            next().addBytes((Buffer) message);
            next().drain();
        } else {
            pass(message);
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
        PipelineRunner runner = this.runner;
        InputDispatcher input = runner.input();
        ConnectionState state = runner.state();
        Lease lease = runner.lease();
        HandlerNode handler = runner.nodes().handler();
        int fromNothing = 0;
        long lastLength = 0;
        do {
            long before = chain.size;
            Limits limits = runner.limits();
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
                // The general way would do, and takes a fifth longer for a lent frame.
                if (above() == handler && !handler.hasMessages()) {
                    handler.receive(message);
                    lease.endLoan(chain);
                } else {
                    pass(message);
                    endLoan(chain);
                }
            } else if (!consumed) {
                smallMessages = lastLength < SMALL_BYTES && chain.size < SMALL_BYTES;
                awaitMoreBytes(Math.max(limits.maxUnreadBytes(), (long) limits.maxFrameBytes() + FRAMING_BYTES));
                return;
            }
            fromNothing = consumed ? 0 : fromNothing + 1;
            if (fromNothing > MAX_MESSAGES_FROM_NOTHING) {
                failInput(endless(decoder));
                return;
            }
        } while (input.mayRun(this, state));
    }

    private void pass(Object message) {
        next().offer(message);
    }

    @Override
    void receiveEnd() {
        for (int fromNothing = 0; decoder != null; ) {
            long before = unreadBytes();
            Object message;
            try {
                message = decoder.decodeLast(bytes(), runner.limits());
            } catch (Throwable error) {
                failInput(error);
                return;
            }
            if (message == null) {
                break;
            }
            fromNothing = unreadBytes() < before ? 0 : fromNothing + 1;
            if (fromNothing > MAX_MESSAGES_FROM_NOTHING) {
                failInput(endless(decoder));
                return;
            }
            Chain source = BUFFERS.chain(bytes());
            pass(message);
            endLoan(source);
            if (!runner.input().mayRun(this)) {
                repeatEnd();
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
        if (hasFailed()) {
            return;
        }
        if (encoder == null) {
            writeOutput(message);
            return;
        }
        Buffer out = outputSink();
        if (encode(encoder, message, out)) {
            writeOutput(out);
        }
    }

    @Override
    void write(Object message, Sender sender) {
        if (encoder == null || hasFailed()) {
            write(message);
            return;
        }
        Node target = output();
        while (target instanceof StageNode stage && stage.ignoresWrites()) {
            target = stage.output();
        }
        Buffer out = target == null ? sender.sink() : target.sink();
        if (encode(encoder, message, out) && target != null) {
            target.write(out);
        }
    }

    private boolean encode(Encoder<Object> encoder, Object message, Buffer out) {
        Chain chain = BUFFERS.chain(out);
        long before = chain.size;
        try {
            if (message instanceof Encoded encoded) {
                out.write(encoded.bytes());
            } else {
                encoder.encode(message, out);
            }
            return true;
        } catch (Throwable error) {
            chain.truncate(before);
            markFailed();
            runner.failOutput(error);
            return false;
        }
    }

    @Override
    Buffer sink() {
        // A Buffer written to an encoder is a message of its own, so it cannot share the bytes below.
        return encoder == null ? outputSink() : new Buffer();
    }

    @Override
    void signal(Signal signal) {
        if (hasFailed() && signal.kind() != Signal.Kind.CLOSE) {
            signal.fail(runner.closedError());
        } else {
            signalOutput(signal);
        }
    }

    @Override
    void receiveEvent(Object event) {
        next().receiveEvent(event);
    }

    @Override
    void discard(Object message, Throwable cause) {
        if (encoder == null) {
            discardOutput(message, cause);
        }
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
