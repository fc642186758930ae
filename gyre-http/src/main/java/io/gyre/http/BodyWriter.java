package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Bytes;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Produces a streamed {@link Body}. Any thread may call any method, and none blocks. Every writer must finish with
 * {@link #end} or {@link #fail}, or its reader waits for ever.
 */
public final class BodyWriter {
    private final StreamBody body;

    BodyWriter(StreamBody body) {
        this.body = body;
    }

    /** {@return the body, to give to a message} */
    public Body body() {
        return body;
    }

    /**
     * Queues a piece, which is sent as soon as it can be. A writer that ignores {@link #isWritable()} until 64 MiB wait
     * fails the body.
     *
     * @return false if the body has failed or been discarded, as when the peer has gone; never to mean "slow down"
     * @throws IllegalStateException if the body has ended, or would pass its length
     */
    public boolean write(Bytes piece) {
        return body.write(requireNonNull(piece, "piece"));
    }

    /** Queues text in UTF-8, as {@link #write(Bytes)} does. */
    public boolean write(String text) {
        return write(Bytes.of(text));
    }

    /** {@return false while 64 KiB or more wait for the reader, and for good once the body has ended or failed} */
    public boolean isWritable() {
        return body.isWritable();
    }

    /** {@return a future that completes when the body is writable, and fails if it never will be} */
    public LoopFuture<@Nullable Void> whenWritable() {
        return body.whenWritable();
    }

    /**
     * {@return a future that succeeds when the reader has taken the whole body, and fails as soon as it never will} So
     * a producer that writes seldom can learn that the peer has gone.
     */
    public LoopFuture<@Nullable Void> whenConsumed() {
        return body.whenConsumed();
    }

    /**
     * Completes the body, unless it has ended or failed already.
     *
     * @throws IllegalStateException if that leaves it short of its length
     */
    public void end() {
        end(Headers.EMPTY);
    }

    /** Like {@link #end()}, with trailers. Only a body of unknown length sends them, and not to HTTP/1.0. */
    public void end(Headers trailers) {
        body.end(requireNonNull(trailers, "trailers"));
    }

    /** Gives up, unless the body has ended. The reader gets the cause, and a peer sees a message that was cut short. */
    public void fail(Throwable cause) {
        body.fail(requireNonNull(cause, "cause"));
    }

    /**
     * {@return a stream for blocking code, whose writes wait until the body is writable} Each write is sent by itself.
     * Closing the stream does nothing, so that an exception in a {@code try} block cannot pass for the body's end.
     */
    public OutputStream asOutputStream() {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] source, int offset, int length) throws IOException {
                Objects.checkFromIndexSize(offset, length, source.length);
                try {
                    whenWritable().sync();
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw new InterruptedIOException("interrupted while writing a body");
                }
                if (!body.write(Bytes.copyOf(source, offset, length))) {
                    throw new IOException("the body takes no more", body.failure());
                }
            }
        };
    }
}
