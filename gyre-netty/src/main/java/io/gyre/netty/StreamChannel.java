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
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connection, over TCP or a Unix domain socket. */
abstract class StreamChannel extends BridgedChannel implements DuplexChannel {
    private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);

    private final StreamReader reader = new StreamReader(this);
    private final StreamWriter writer = new StreamWriter(this);
    private volatile boolean connected;
    private @Nullable ChannelPromise connecting;

    /** The address of the connect, as the user gave it. */
    private @Nullable SocketAddress target;

    /** Set once the connect's time is up. */
    private @Nullable ConnectTimeoutException connectTimeout;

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
        return connected && isOpen();
    }

    @Override
    public boolean isInputShutdown() {
        return reader.isShut() || !isActive();
    }

    @Override
    public boolean isOutputShutdown() {
        return writer.isShut() || !isActive();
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
            if (isActive()) {
                bridgedUnsafe().shutdownOutput(promise);
            } else {
                perform(promise, this::throwInactive);
            }
        });
    }

    private void throwInactive() throws ClosedChannelException {
        if (isOpen()) {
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
    protected Object filterOutboundMessage(Object message) {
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
        failLateConnect();
        reader.leaveLoop();
        writer.leaveLoop();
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
