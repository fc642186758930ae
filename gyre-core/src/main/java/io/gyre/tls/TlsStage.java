package io.gyre.tls;

import io.gyre.buffer.Buffer;
import io.gyre.channel.AttributeKey;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.StageContext;
import io.gyre.loop.LoopFuture;
import io.gyre.tls.internal.HoldsNativeMemory;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** The stage that users add. It exists before its connection does, and leaves the work to a {@link TlsConnection}. */
final class TlsStage implements ByteFilter, HoldsNativeMemory {
    /** The stage that joined a channel last, which is the innermost. */
    static final AttributeKey<TlsStage> KEY = new AttributeKey<>("tls");

    /** Null once it is in use, so that an old connection does not keep the keys that were rotated out. */
    private @Nullable Endpoint endpoint;

    private @Nullable TlsConnection connection;
    private @Nullable TlsStage outer;
    private boolean stopRequested;

    TlsStage(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    LoopFuture<TlsSession> handshake() {
        return connection().session();
    }

    /** Joins a live channel, unless input from before TLS could then pass for input that came through it. */
    LoopFuture<TlsSession> start(Channel<?> channel) {
        var position = channel.bytePosition();
        boolean early = position.hasUnreadInput();
        if (early || !channel.isOpen()) {
            var refusal = new SSLException(
                    early
                            ? "refusing to start TLS: the peer sent plaintext ahead of the handshake"
                            : "cannot start TLS on a channel that is closing");
            var _ = channel.close(refusal);
            var refused = channel.<TlsSession>newPromise();
            refused.fail(refusal);
            return refused;
        }
        // The go-ahead must leave as plaintext, even if a stage has gathered it for later.
        var _ = channel.flush();
        position.insert(this);
        return handshake();
    }

    void stop(Channel<?> channel) {
        if (!channel.loop().inEventLoop()) {
            throw new IllegalStateException("TLS may only be stopped on the channel's loop; use loop().execute(...)");
        }
        if (!handshake().isSuccess()) {
            throw new IllegalStateException("cannot stop TLS before its handshake has succeeded");
        }
        stopRequested = true;
        try {
            channel.remove(this);
        } catch (RuntimeException e) {
            stopRequested = false;
            throw e;
        }
        channel.set(KEY, outer);
    }

    @Override
    public void onOpen(StageContext<Buffer, Buffer> context) {
        // Stages are made on one thread and may be misused on several, so the claim is atomic.
        Endpoint claimed;
        synchronized (this) {
            claimed = endpoint;
            endpoint = null;
            if (claimed == null) {
                throw new IllegalStateException("a TLS stage serves one connection; call newStage() for each");
            }
            connection = new TlsConnection(context);
        }
        outer = context.channel().get(KEY);
        context.channel().set(KEY, this);
        connection().begin(claimed);
    }

    @Override
    public void onMessage(StageContext<Buffer, Buffer> context, Buffer input) {
        connection().receive(input);
    }

    @Override
    public void onEndOfInput(StageContext<Buffer, Buffer> context) {
        connection().streamEnded();
    }

    @Override
    public void onWrite(StageContext<Buffer, Buffer> context, Buffer plaintext) {
        connection().write(plaintext);
    }

    @Override
    public void onFlush(StageContext<Buffer, Buffer> context) {
        connection().flush();
    }

    @Override
    public void onShutdownOutput(StageContext<Buffer, Buffer> context) {
        connection().shutdownOutput();
    }

    @Override
    public void onCloseRequest(StageContext<Buffer, Buffer> context) {
        connection().close();
    }

    /** A handshake has a place in its loop's queue of them. After that, nothing of a connection is one loop's. */
    @Override
    public boolean canMove(StageContext<Buffer, Buffer> context) {
        return handshake().isDone();
    }

    @Override
    public void onRemove(StageContext<Buffer, Buffer> context) throws SSLException {
        // An upgrade that starts too near the socket would otherwise go on in plaintext, unnoticed.
        SSLException error = null;
        if (!stopRequested) {
            error = new SSLException("an edit of the pipeline removed TLS; if that is meant, use Tls.stop");
        } else if (!connection().isBetweenRecords()) {
            error = new SSLException("TLS was stopped while the peer was sending a record");
        }
        connection().markClosed(error);
        if (error != null) {
            throw error;
        }
    }

    @Override
    public void onClose(StageContext<Buffer, Buffer> context, @Nullable Throwable cause) {
        if (connection().serves(context)) {
            connection().markClosed(cause);
        }
    }

    @Override
    public long pinnedBytes() {
        return connection == null ? 0 : connection.nativeBytes();
    }

    private TlsConnection connection() {
        if (connection == null) {
            throw new IllegalStateException("the TLS stage has not joined a connection");
        }
        return connection;
    }
}
