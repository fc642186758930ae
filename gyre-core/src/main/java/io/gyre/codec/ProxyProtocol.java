package io.gyre.codec;

import io.gyre.buffer.Buffer;
import io.gyre.channel.AttributeKey;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.StageContext;
import io.gyre.loop.LoopFuture;
import java.io.EOFException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Reads the PROXY protocol header, version 1 or 2, that a load balancer sends first, and then leaves the pipeline. Add
 * a new one to each connection, before everything else, TLS included.
 *
 * <p>The {@link ProxyHeader} is stored under {@link #HEADER} and fired as an event, both after the handler's {@code
 * onOpen} and before its first message. A connection with a bad header, or none in time, is closed and delivers
 * nothing. Whoever can connect can claim any address, so let only the load balancer reach the port.
 */
public final class ProxyProtocol {
    /** Where a channel keeps its header. */
    public static final AttributeKey<ProxyHeader> HEADER = new AttributeKey<>("PROXY protocol header");

    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);

    private ProxyProtocol() {}

    /** {@return a stage for one connection, which waits 10 s for the header} Any thread may call it. */
    public static ByteFilter newStage() {
        return newStage(DEFAULT_TIMEOUT);
    }

    /** {@return a stage for one connection, which waits this long for the whole header} Any thread may call it. */
    public static ByteFilter newStage(Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("the timeout for a header must be positive, not " + timeout);
        }
        return new HeaderReader(timeout);
    }

    private static final class HeaderReader implements ByteFilter {
        private final Duration timeout;
        private @Nullable LoopFuture<?> timer;

        /** How much of the header had been read when the timer last fired. */
        private long bytesAtLastExpiry;

        HeaderReader(Duration timeout) {
            this.timeout = timeout;
        }

        @Override
        public void onOpen(StageContext<Buffer, Buffer> context) {
            if (timer != null) {
                throw new IllegalStateException("call ProxyProtocol.newStage() anew for each connection");
            }
            // A channel that starts paused must not miss the deadline for a header that has arrived.
            context.demandInput(true);
            timer = context.schedule(() -> expire(context), timeout);
        }

        private void expire(StageContext<Buffer, Buffer> context) {
            // The socket is read before a timer fires, but after a stall one read may bring only part of a header that
            // arrived in time. So the peer is blamed only once a read has brought nothing.
            if (context.unreadBytes() > bytesAtLastExpiry) {
                bytesAtLastExpiry = context.unreadBytes();
                timer = context.schedule(() -> expire(context), Duration.ofNanos(1));
                return;
            }
            context.fail(new SocketTimeoutException("no PROXY protocol header within " + timeout.toMillis() + " ms"));
        }

        @Override
        public void onMessage(StageContext<Buffer, Buffer> context, Buffer in) throws ProtocolException {
            ProxyHeader header = ProxyHeaders.read(in);
            if (header != null) {
                context.channel().set(HEADER, header);
                context.fire(header);
                context.channel().remove(this);
            }
        }

        @Override
        public void onEndOfInput(StageContext<Buffer, Buffer> context) throws EOFException {
            long unread = context.unreadBytes();
            if (unread > 0) {
                throw new EOFException("the input ended " + unread + " bytes into a PROXY protocol header");
            }
            // A health check that only connects is not worth a line in the log.
            context.fail(new EOFException("the input ended before a PROXY protocol header"));
        }

        @Override
        public void onRemove(StageContext<Buffer, Buffer> context) {
            if (timer != null) {
                timer.cancel(false);
            }
        }
    }
}
