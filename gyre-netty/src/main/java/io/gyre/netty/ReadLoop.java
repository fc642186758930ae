package io.gyre.netty;

import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.RecvByteBufAllocator;

/**
 * Turns what the driver pushes into the reads that Netty's handlers pull. What arrives waits here until a read has been
 * asked for, and while anything waits the socket is stopped. For the channel's loop alone.
 */
@SuppressWarnings("deprecation") // Handle is deprecated, but is still what an allocator hands out.
abstract class ReadLoop {
    /** How many batches one channel delivers before the loop's other work gets a turn. */
    private static final int BATCHES_PER_TURN = 4;

    final BridgedChannel channel;

    /** Whether the next batch may be delivered. */
    private boolean wanted;

    /** Whether a read was asked for after the last message, which keeps reads wanted without auto-read. */
    private boolean askedAgain;

    private boolean running;

    ReadLoop(BridgedChannel channel) {
        this.channel = channel;
    }

    abstract boolean hasMessage();

    /** Takes the next message, and tells the handle its size. */
    abstract Object take(RecvByteBufAllocator.Handle handle) throws Exception;

    /** Drops what is waiting. */
    abstract void discard();

    /** Whether something other than a message is ready to be fired, such as a failure. */
    abstract boolean hasEvent();

    abstract void fireEvent();

    /** Whether the socket should be reading. */
    boolean needsMore() {
        return wanted && !hasMessage();
    }

    /** Whether handlers are being given this channel's input just now. */
    final boolean isRunning() {
        return running;
    }

    final boolean isWanted() {
        return wanted;
    }

    /** A handler has asked for a read. It never gets one inside its own call. */
    void request() {
        wanted = true;
        askedAgain = true;
        updateReading();
    }

    /** Auto-read was turned off. */
    final void withdraw() {
        wanted = false;
        askedAgain = false;
        updateReading();
    }

    /** Delivers what is both there and wanted. */
    final void run() {
        if (running || !channel.isAttached()) {
            return;
        }
        running = true;
        channel.core().working(channel);
        try {
            for (int left = BATCHES_PER_TURN; left > 0 && isDue(); left--) {
                if (wanted && hasMessage()) {
                    deliverBatch();
                } else {
                    fireEvent();
                }
            }
        } finally {
            running = false;
        }
        updateReading();
    }

    private boolean isDue() {
        return channel.isAttached() && ((wanted && hasMessage()) || hasEvent());
    }

    /** Starts or stops the socket's reading, and asks for a turn if something could be delivered. */
    final void updateReading() {
        if (!running && channel.isAttached()) {
            channel.holder.socket().setReading(needsMore());
            if (isDue()) {
                channel.requestTurn();
            }
        }
    }

    private void deliverBatch() {
        ChannelConfig config = channel.config();
        ChannelPipeline pipeline = channel.pipeline();
        RecvByteBufAllocator.Handle handle = channel.unsafe().recvBufAllocHandle();
        try {
            handle.reset(config);
            do {
                Object message = take(handle);
                handle.incMessagesRead(1);
                askedAgain = false;
                pipeline.fireChannelRead(message);
            } while (hasMessage() && channel.isAttached() && handle.continueReading());
            handle.readComplete();
        } catch (Throwable e) {
            pipeline.fireChannelReadComplete();
            failed(e);
            return;
        }
        pipeline.fireChannelReadComplete();
        if (!askedAgain && !config.isAutoRead()) {
            wanted = false;
        }
    }

    /** Making a message failed, for want of memory for example. Handlers' own exceptions do not come here. */
    void failed(Throwable cause) {
        channel.pipeline().fireExceptionCaught(cause);
    }
}
