package io.gyre.netty;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.Driver;
import io.gyre.driver.Network;
import io.gyre.driver.Socket;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import io.netty.channel.AbstractChannel;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * What all channels share: getting a socket, joining a loop and leaving it, by closing or to move to another.
 * It has no type parameter for the kind of socket, which would put an internal type in their exported signatures.
 */
abstract class BridgedChannel extends AbstractChannel {
    final SocketHolder holder = new SocketHolder();

    // Kept here, because any thread may ask, also after the socket has closed.
    volatile @Nullable SocketAddress local;
    volatile @Nullable SocketAddress remote;

    private final @Nullable ProtocolFamily family;

    /** The network that the socket belongs to. */
    private @Nullable Network network;

    /** Whether the socket was accepted and has yet to join a loop, so that another network may still adopt it. */
    private boolean adoptable;

    private @Nullable Registration registration;

    /** A channel whose socket will be of this family, or of the widest if that is null. */
    BridgedChannel(@Nullable ProtocolFamily family) {
        super(null);
        this.family = family;
    }

    BridgedChannel(BridgedChannel parent, Socket<?> accepted) throws IOException {
        super(parent);
        family = parent.family;
        network = parent.network;
        adoptable = true;
        holder.fill(accepted);
    }

    abstract Socket<?> openSocket(Network network, ProtocolFamily chosen) throws IOException;

    abstract void attach(Driver driver) throws IOException;

    abstract ReadLoop reader();

    /** Whether flushing has to wait for a send in flight. */
    boolean isSending() {
        return false;
    }

    /** Takes a step that stops the sending: now, or once the flushes that wait for the loop's batch have been tried. */
    void afterBatchedSend(Runnable step) {
        step.run();
    }

    /** The socket has been told to close. */
    void onClosing() {}

    /** The socket is closed or detached: nothing is in flight, and the loop's memory has to go back. */
    void onLeft(LoopCore core) {}

    /** The loop has begun a graceful shutdown. */
    void onShutdown() {
        closeNow();
    }

    /** The loop cannot wait any longer. */
    void onAbort() {
        closeNow();
    }

    /** Whether a close finishes only once the descriptor is free, so that its port can be bound again at once. */
    boolean ownsPort() {
        return true;
    }

    final boolean isAdoptable() {
        return adoptable;
    }

    /** Whether the socket is on a loop and staying there. */
    final boolean isAttached() {
        return registration != null && !registration.leaving;
    }

    final LoopCore core() {
        return requireNonNull(registration, "the channel is not on a loop").loop.core;
    }

    /** Has the loop come back to write and read, outside the current call. */
    final void requestTurn() {
        if (registration != null) {
            core().requestFlush(registration);
        }
    }

    final void resumeWriting() {
        bridgedUnsafe().flush0();
    }

    /** Closes without passing through the handlers. */
    final void closeNow() {
        unsafe().close(unsafe().voidPromise());
    }

    /** Tells the handlers of a fault that leaves the channel of no more use, and closes it. */
    void fail(Throwable cause) {
        try {
            pipeline().fireExceptionCaught(cause);
        } finally {
            closeNow();
        }
    }

    /** A step that may fail. */
    interface Operation {
        void run() throws IOException;
    }

    /** Runs an operation on the loop, and completes the promise as it ends. */
    final ChannelFuture perform(ChannelPromise promise, Operation operation) {
        return onLoop(promise, () -> {
            try {
                operation.run();
            } catch (IOException | RuntimeException e) {
                promise.tryFailure(e);
                return;
            }
            promise.trySuccess();
        });
    }

    /** Runs on the loop a task that will complete the promise. */
    final ChannelFuture onLoop(ChannelPromise promise, Runnable task) {
        if (eventLoop().inEventLoop()) {
            task.run();
        } else {
            try {
                eventLoop().execute(task);
            } catch (RejectedExecutionException e) {
                promise.tryFailure(e);
            }
        }
        return promise;
    }

    /** The address as a driver takes it, or an exception if this channel cannot use it. */
    final SocketAddress forDriver(SocketAddress address) {
        return family == StandardProtocolFamily.UNIX ? Addresses.unix(address) : Addresses.resolved(address);
    }

    /** Notes the socket's own address, in the class of one that the user gave. */
    final void recordLocalAddress(@Nullable SocketAddress given) throws IOException {
        local = Addresses.inClassOf(given, holder.socket().localAddress());
    }

    @Override
    public final Unsafe unsafe() {
        return bridgedUnsafe().front;
    }

    final BridgedUnsafe bridgedUnsafe() {
        return (BridgedUnsafe) super.unsafe();
    }

    @Override
    public boolean isOpen() {
        return holder.isOpen();
    }

    @Override
    public @Nullable SocketAddress localAddress() {
        return local;
    }

    @Override
    public @Nullable SocketAddress remoteAddress() {
        return remote;
    }

    @Override
    protected final @Nullable SocketAddress localAddress0() {
        return local;
    }

    @Override
    protected final @Nullable SocketAddress remoteAddress0() {
        return remote;
    }

    @Override
    protected final boolean isCompatible(EventLoop loop) {
        return loop instanceof GyreEventLoop;
    }

    @Override
    protected final void doRegister(ChannelPromise promise) {
        perform(promise, () -> join((GyreEventLoop) eventLoop()));
    }

    private void join(GyreEventLoop loop) throws IOException {
        LoopCore core = loop.core;
        Network target = core.network();
        if (network == null) {
            Socket<?> opened = openSocket(target, family != null ? family : target.widestFamily());
            network = target;
            for (var refusal : holder.fill(opened)) {
                core.report("an option of a Netty channel was ignored", refusal);
            }
        } else if (adoptable && target.canAdoptFrom(network)) {
            holder.moveTo(target);
            network = target;
        } else if (!target.name().equals(network.name())) {
            throw new IllegalStateException("a socket of the " + network.name() + " transport cannot move to " + loop
                    + ", which uses " + target.name() + ": give both groups one transport");
        }
        adoptable = false;
        attach(core.driver());
        registration = new Registration(loop);
        core.add(registration);
        onJoined(core);
    }

    /** The socket is on a loop. It may have brought reads and writes from another. */
    void onJoined(LoopCore core) {
        requestTurn();
    }

    @Override
    protected void doBind(SocketAddress address) throws IOException {
        holder.socket().bind(forDriver(address));
        recordLocalAddress(address);
    }

    @Override
    protected final void doBeginRead() {
        reader().request();
    }

    @Override
    protected void doDisconnect() throws IOException {
        doClose();
    }

    @Override
    protected final void doClose() {
        if (isOpen()) {
            if (registration != null) {
                registration.leaving = true;
            }
            holder.close();
            reader().discard();
            onClosing();
        }
    }

    private void leave() {
        Registration ended = registration;
        if (ended != null) {
            registration = null;
            ended.leaving = true;
            try {
                onLeft(ended.loop.core);
            } catch (Throwable e) {
                // What waited to be read or sent may be lost, so the channel must not go on with another loop.
                fail(e);
            } finally {
                ended.loop.core.remove(ended);
                ended.afterwards.forEach(ended.loop.core::runSafely);
            }
        }
    }

    /** The events that every socket has. */
    abstract class Events implements Socket.Listener {
        @Override
        public final void closed() {
            leave();
        }

        @Override
        public final void detached() {
            leave();
        }

        @Override
        public final void failed(Throwable cause) {
            fail(cause);
        }
    }

    /** The channel's time on one loop. */
    private final class Registration extends LoopMember {
        final GyreEventLoop loop;
        final List<Runnable> afterwards = new ArrayList<>(0);
        boolean leaving;

        Registration(GyreEventLoop loop) {
            this.loop = loop;
        }

        @Override
        protected void flush() {
            if (!leaving) {
                resumeWriting();
                reader().run();
            }
        }

        @Override
        protected void shutdown() {
            if (!leaving) {
                onShutdown();
            }
        }

        @Override
        protected void abandon(Throwable cause) {
            loop.finishShutdown(BridgedChannel.this::onAbort);
        }

        @Override
        protected void forceClosed() {
            loop.finishShutdown(() -> {
                onAbort();
                leave();
            });
        }
    }

    /** The part of {@link Channel.Unsafe} that does not depend on the kind of socket. */
    abstract class BridgedUnsafe extends AbstractUnsafe {
        /** What Netty calls. Up to 4.2.10 the inherited {@code deregister} is final, so this intercepts it. */
        private final Unsafe front = new ForwardingUnsafe(this) {
            @Override
            public void deregister(ChannelPromise promise) {
                afterBatchedSend(() -> detachThenDeregister(promise));
            }
        };

        @Override
        protected final void flush0() {
            if (!isSending()) {
                super.flush0();
            }
        }

        /** Waits for the driver to let go, so that no event from the old loop can follow a move to another. */
        private void detachThenDeregister(ChannelPromise promise) {
            Registration current = registration;
            if (current == null || !isOpen()) {
                deregister(promise);
            } else if (promise.setUncancellable()) {
                current.afterwards.add(() -> deregister(promise));
                current.leaving = true;
                holder.socket().detach();
            }
        }

        @Override
        protected @Nullable Executor prepareToClose() {
            Registration current = registration;
            if (current == null || !ownsPort()) {
                return null;
            }
            doClose();
            return current.afterwards::add;
        }
    }
}
