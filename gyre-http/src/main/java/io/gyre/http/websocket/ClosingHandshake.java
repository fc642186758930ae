package io.gyre.http.websocket;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.StageContext;
import io.gyre.tls.Tls;
import java.io.EOFException;
import org.jspecify.annotations.Nullable;

/**
 * The exchange of close frames, and the end of the connection that follows it. A close frame is the protocol's end of
 * input: the peer's ends this channel's input, and this end's is sent when its output ends or it closes.
 */
final class ClosingHandshake {
    /** How far this end has got. */
    private enum Output {
        OPEN,

        /** The close frame was sent for {@link Channel#shutdownOutput()}, and messages still arrive. */
        SHUT_DOWN,

        /** The close frame was sent, and the channel's close waits for the peer. */
        CLOSING,

        /** The channel's close has been passed on. */
        CLOSED
    }

    private final StageContext<Buffer, Buffer> context;
    private final MessageEncoder encoder;
    private Output output = Output.OPEN;
    private boolean socketEnded;

    // Any thread reads these two, and may set the first.
    private volatile @Nullable CloseStatus ownStatus;
    private volatile @Nullable CloseStatus peerStatus;

    ClosingHandshake(StageContext<Buffer, Buffer> context, MessageEncoder encoder) {
        this.context = context;
        this.encoder = encoder;
    }

    /** Says what the close frame is to carry, unless that has been said. Any thread. */
    void propose(CloseStatus status) {
        if (ownStatus == null) {
            ownStatus = status;
        }
    }

    /** Any thread. */
    @Nullable
    CloseStatus peerStatus() {
        return peerStatus;
    }

    boolean hasSentClose() {
        return output != Output.OPEN;
    }

    /** Sends a ping or a pong, unless the close frame has gone, which must be the last. */
    void sendControl(int opcode, Bytes payload) {
        if (output == Output.OPEN) {
            context.write(encoder.controlFrame(opcode, payload));
        }
    }

    void onShutdownOutput() {
        sendClose(Output.SHUT_DOWN);
        if (peerStatus != null) {
            context.shutdownOutput();
        }
    }

    /** Returns whether the close now waits for the peer's close frame, for as long as the channel's close timeout. */
    boolean onCloseRequest(boolean inputLost) {
        sendClose(Output.CLOSING);
        if (context.closeCause() != null || inputLost) {
            // A connection that has failed trusts its peer no further. The channel's own linger delivers the frame.
            passClose();
        } else if (peerStatus != null) {
            finish();
        } else {
            context.demandInput(true);
            return true;
        }
        return false;
    }

    private void sendClose(Output next) {
        sendControl(Frames.CLOSE, statusToSend().toPayload());
        output = next;
    }

    private CloseStatus statusToSend() {
        CloseStatus own = ownStatus;
        CloseStatus peer = peerStatus;
        if (own != null) {
            return own;
        }
        if (context.closeCause() != null) {
            // The cause is this end's own, and is not for the peer to read.
            return CloseStatus.of(CloseStatus.INTERNAL_ERROR);
        }
        if (peer != null) {
            return CloseStatus.of(peer.code());
        }
        return CloseStatus.of(context.channel().loop().isShuttingDown() ? CloseStatus.GOING_AWAY : CloseStatus.NORMAL);
    }

    void onPeerClose(CloseStatus status) {
        peerStatus = status;
        if (output == Output.CLOSING) {
            finish();
            return;
        }
        context.endInput();
        if (output == Output.SHUT_DOWN) {
            context.shutdownOutput();
        }
    }

    /**
     * Both close frames have passed. A client lets the server end the connection, so that it is not the client's port
     * that waits out TIME_WAIT. Over TLS it does not, or a server that omits close_notify would look like a failure.
     */
    private void finish() {
        Channel<?> channel = context.channel();
        if (encoder.role() == Role.SERVER || socketEnded || Tls.session(channel) != null) {
            passClose();
        } else {
            context.demandInput(true);
            var _ = context.schedule(this::passClose, channel.limits().closeLinger());
        }
    }

    /** The byte stream has ended, after all its frames were read. */
    void onSocketEnd() {
        socketEnded = true;
        if (peerStatus == null) {
            context.fail(new EOFException("the connection ended without a close frame"));
        } else if (output == Output.CLOSING) {
            passClose();
        }
    }

    private void passClose() {
        if (output != Output.CLOSED) {
            output = Output.CLOSED;
            context.demandInput(false);
            context.close();
        }
    }
}
