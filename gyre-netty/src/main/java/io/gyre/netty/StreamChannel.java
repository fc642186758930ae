package io.gyre.netty;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.ConnectionResetException;
import io.gyre.driver.Driver;
import io.gyre.driver.Network;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.CloseCause;
import io.gyre.loop.internal.LoopCore;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.FileRegion;
import io.netty.channel.socket.DuplexChannel;
import io.netty.channel.socket.DuplexChannelConfig;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connection, over TCP or a Unix domain socket. */
abstract class StreamChannel extends BridgedChannel implements DuplexChannel {
    private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);

    /** What the user has ended. It counts from the call, though the step itself may wait at the barrier. */
    private enum Ending {
        NOTHING,
        OUTPUT,
        CHANNEL
    }

    private final StreamReader reader = new StreamReader(this);
    private final StreamWriter writer = new StreamWriter(this);
    private volatile boolean connected;
    private volatile Ending ending = Ending.NOTHING;
    private @Nullable SendBarrier barrier;
    private @Nullable ChannelPromise connecting;

    /** The address of the connect, as the user gave it. */
    private @Nullable SocketAddress target;

    /** Set once the connect's time is up. */
    private @Nullable ConnectTimeoutException connectTimeout;

    /** When bytes last moved, which tells the loop whether the peer is slow enough for it to coalesce reads. */
    private long lastTraffic;

    /** The first reason there was to close, for the loop's statistics. */
    private CloseCause closeCause = CloseCause.NORMAL;

    StreamChannel(@Nullable ProtocolFamily family) {
        super(family);
    }

    StreamChannel(ListeningChannel parent, StreamSocket accepted) throws IOException {
        super(parent, accepted);
        recordLocalAddress(parent.local);
        remote = Addresses.inClassOf(parent.local, accepted.remoteAddress());
        connected = true;
    }

    private void recordConnected() throws IOException {
        recordLocalAddress(target);
        remote = Addresses.peer(target, socket().remoteAddress());
        connected = true;
    }

    @Override
    public abstract DuplexChannelConfig config();

    @Override
    public ChannelMetadata metadata() {
        return METADATA;
    }

    @Override
    public boolean isActive() {
        return connected && ending != Ending.CHANNEL && isOpen();
    }

    @Override
    public boolean isInputShutdown() {
        return reader.isShut() || !isActive();
    }

    @Override
    public boolean isOutputShutdown() {
        return ending == Ending.OUTPUT || writer.isShut() || !isActive();
    }

    @Override
    public boolean isShutdown() {
        return isInputShutdown() && isOutputShutdown();
    }

    @Override
    public ChannelFuture shutdownInput() {
        return shutdownInput(newPromise());
    }

    @Override
    public ChannelFuture shutdownInput(ChannelPromise promise) {
        return perform(promise, () -> {
            if (!isActive()) {
                throwInactive();
            }
            if (!reader.isShut()) {
                socket().shutdownInput();
                reader.shutByUser();
            }
        });
    }

    @Override
    public ChannelFuture shutdownOutput() {
        return shutdownOutput(newPromise());
    }

    @Override
    public ChannelFuture shutdownOutput(ChannelPromise promise) {
        return onLoop(promise, () -> {
            if (!isActive()) {
                perform(promise, this::throwInactive);
            } else if (hasBatchedSend()) {
                ending = Ending.OUTPUT;
                barrier().add(() -> shutdownOutputUnlessClosing(promise));
            } else {
                bridgedUnsafe().shutdownOutput(promise);
            }
        });
    }

    private void shutdownOutputUnlessClosing(ChannelPromise promise) {
        if (ending == Ending.CHANNEL) {
            // The close that has followed ends the output too.
            closeFuture().addListener(_ -> promise.trySuccess());
        } else {
            bridgedUnsafe().shutdownOutput(promise);
        }
    }

    private void throwInactive() throws ClosedChannelException {
        if (isOpen() && !connected) {
            throw new NotYetConnectedException();
        }
        throw new ClosedChannelException();
    }

    @Override
    public ChannelFuture shutdown() {
        return shutdown(newPromise());
    }

    @Override
    public ChannelFuture shutdown(ChannelPromise promise) {
        shutdownOutput()
                .addListener(output -> shutdownInput().addListener(input -> {
                    Throwable cause = output.isSuccess() ? input.cause() : output.cause();
                    if (cause == null) {
                        promise.trySuccess();
                    } else {
                        promise.tryFailure(cause);
                    }
                }));
        return promise;
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new StreamUnsafe();
    }

    @Override
    protected Object filterOutboundMessage(Object message) throws ClosedChannelException {
        if (ending != Ending.NOTHING) {
            throw new ClosedChannelException();
        }
        if (message instanceof ByteBuf || message instanceof FileRegion) {
            return message;
        }
        throw new UnsupportedOperationException("a socket channel sends a ByteBuf or a FileRegion, not a "
                + message.getClass().getName() + ": add an encoder for it");
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer queue) throws Exception {
        try {
            writer.write(queue);
        } catch (Exception e) {
            recordFailure(e);
            throw e;
        }
    }

    @Override
    protected void doShutdownOutput() throws IOException {
        writer.shutDown();
    }

    @Override
    StreamSocket openSocket(Network network, ProtocolFamily family) throws IOException {
        return network.openStream(family);
    }

    StreamSocket socket() {
        return (StreamSocket) holder.socket();
    }

    @Override
    void attach(Driver driver) throws IOException {
        socket().attach(driver, new StreamEvents());
    }

    @Override
    ReadLoop reader() {
        return reader;
    }

    @Override
    boolean isSending() {
        return writer.isSending();
    }

    /** An accepted connection's port is its listener's. */
    @Override
    boolean ownsPort() {
        return parent() == null;
    }

    /**
     * Whether a send may share a system call with other channels' sends. That suits replies, of which a busy turn has
     * many. The driver takes one check at a time, and a connect that was late may still have one.
     */
    boolean mayBatch() {
        return reader.isRunning() && barrier == null && connectTimeout == null;
    }

    private boolean hasBatchedSend() {
        return barrier != null || (isAttached() && writer.isBatched());
    }

    private SendBarrier barrier() {
        if (barrier == null) {
            barrier = new SendBarrier(socket());
        }
        return barrier;
    }

    @Override
    void afterBatchedSend(Runnable step) {
        if (hasBatchedSend()) {
            barrier().add(step);
        } else {
            step.run();
        }
    }

    private void openBarrier() {
        SendBarrier reached = barrier;
        if (reached != null) {
            if (ending == Ending.CHANNEL) {
                sendLast(((StreamUnsafe) bridgedUnsafe()).queue);
            }
            barrier = null;
            reached.open();
        }
    }

    /** Gives the kernel what it has room for of the flushes before a close, since Netty will flush no more. */
    private void sendLast(@Nullable ChannelOutboundBuffer queue) {
        try {
            if (queue != null && isAttached() && !writer.isSending() && !writer.isShut()) {
                writer.write(queue);
            }
        } catch (Exception e) {
            // The close fails the writes that are left.
            recordFailure(e);
        }
    }

    void countReceived(int bytes) {
        LoopCore core = core();
        core.received(bytes, lastTraffic);
        lastTraffic = core.turnNanos();
    }

    void countSent(long bytes) {
        LoopCore core = core();
        core.counters().sent(bytes);
        lastTraffic = core.turnNanos();
    }

    void recordFailure(Throwable cause) {
        recordCloseCause(
                switch (cause) {
                    case ConnectionResetException _ -> CloseCause.RESET;
                    case IOException _ -> CloseCause.IO_ERROR;
                    default -> CloseCause.ERROR;
                });
    }

    @Override
    void fail(Throwable cause) {
        recordFailure(cause);
        if (connecting != null) {
            connecting.tryFailure(cause);
        } else {
            super.fail(cause);
        }
    }

    private void recordCloseCause(CloseCause cause) {
        if (closeCause == CloseCause.NORMAL && isOpen()) {
            closeCause = cause;
        }
    }

    @Override
    void onJoined(LoopCore core) {
        super.onJoined(core);
        lastTraffic = core.turnNanos();
        if (connected) {
            core.counters().channelOpened();
        }
    }

    @Override
    void onClosing() {
        writer.discard();
        if (connecting != null) {
            connecting.tryFailure(new ClosedChannelException());
        }
    }

    @Override
    void onLeft(LoopCore core) {
        if (connected) {
            core.counters().channelClosed(closeCause);
        }
        try {
            failLateConnect();
            reader.leaveLoop();
            writer.leaveLoop();
        } finally {
            openBarrier();
        }
    }

    /** Closes behind what has been written so far. */
    @Override
    void onShutdown() {
        recordCloseCause(CloseCause.SHUTDOWN);
        unsafe().write(Unpooled.EMPTY_BUFFER, newPromise().addListener(_ -> closeNow()));
        unsafe().flush();
    }

    @Override
    void onAbort() {
        recordCloseCause(CloseCause.SHUTDOWN);
        closeNow();
    }

    private void beginConnect(SocketAddress to, ChannelPromise promise) {
        socket().connect(forDriver(to));
        target = to;
        connecting = promise;
        int millis = config().getConnectTimeoutMillis();
        if (millis > 0) {
            Future<?> timeout = eventLoop().schedule(() -> connectIsLate(millis), millis, TimeUnit.MILLISECONDS);
            promise.addListener(_ -> timeout.cancel(false));
        }
    }

    /** The JVM may have stood still while the connect succeeded, so the driver looks at the socket once more. */
    private void connectIsLate(int millis) {
        connectTimeout = new ConnectTimeoutException("connect to " + target + " timed out after " + millis + " ms");
        if (eventLoop().inEventLoop() && isAttached()) {
            socket().check();
        } else {
            failLateConnect();
        }
    }

    private void failLateConnect() {
        if (connecting != null && connectTimeout != null) {
            connecting.tryFailure(connectTimeout);
        }
    }

    private final class StreamUnsafe extends BridgedUnsafe {
        /** Netty has taken its queue away by the time that it prepares a close. */
        private final @Nullable ChannelOutboundBuffer queue = outboundBuffer();

        @Override
        protected @Nullable Executor prepareToClose() {
            if (!hasBatchedSend()) {
                return super.prepareToClose();
            }
            ending = Ending.CHANNEL;
            return close -> barrier().add(() -> finishClose(close));
        }

        private void finishClose(Runnable close) {
            Executor later = super.prepareToClose();
            if (later == null) {
                close.run();
            } else {
                later.execute(close);
            }
        }

        @Override
        public void connect(SocketAddress to, @Nullable SocketAddress from, ChannelPromise asked) {
            if (asked.isDone() || !ensureOpen(asked)) {
                return;
            }
            if (connected || connecting != null) {
                asked.tryFailure(connected ? new AlreadyConnectedException() : new ConnectionPendingException());
                return;
            }
            // Whatever ends the attempt, a refusal, the timeout or a cancellation, the socket is of no more use.
            ChannelPromise promise = asked.unvoid().addListener(attempt -> {
                if (!attempt.isSuccess()) {
                    onLoop(newPromise(), StreamChannel.this::closeNow);
                }
            });
            try {
                if (!isAttached()) {
                    throw new IllegalStateException("register the channel before connecting it");
                }
                if (from != null) {
                    doBind(from);
                }
                beginConnect(to, promise);
            } catch (IOException | RuntimeException e) {
                promise.tryFailure(e);
            }
        }
    }

    private final class StreamEvents extends Events implements StreamSocket.Listener {
        @Override
        public void connected() {
            try {
                recordConnected();
            } catch (IOException e) {
                connectFailed(e);
                return;
            }
            core().counters().channelOpened();
            ChannelPromise promise = connecting;
            connecting = null;
            if (promise != null) {
                promise.trySuccess();
            }
            // Also if a listener has closed it: the inactive event is then on its way, and needs its pair.
            pipeline().fireChannelActive();
        }

        @Override
        public void connectFailed(IOException cause) {
            if (connecting != null) {
                connecting.tryFailure(cause);
            }
        }

        @Override
        public void checked(@Nullable IOException failure) {
            failLateConnect();
            openBarrier();
            if (failure != null && isActive()) {
                fail(failure);
            }
        }

        @Override
        public void received(Segment data) {
            reader.received(data);
        }

        @Override
        public void endOfInput() {
            reader.ended(null);
        }

        @Override
        public void receiveFailed(IOException cause) {
            reader.ended(cause);
        }

        @Override
        public void sent(long bytes) {
            writer.finished(bytes, null);
        }

        @Override
        public void sendFailed(IOException cause) {
            writer.finished(0, cause);
        }
    }
}
