package io.gyre.netty;

import io.gyre.buffer.Bytes;
import io.gyre.driver.PacketSocket.Packet;
import io.netty.buffer.ByteBuf;
import io.netty.channel.AddressedEnvelope;
import io.netty.channel.ChannelOutboundBuffer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.NotYetConnectedException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends a datagram channel's flushed messages in batches. A failure concerns one message. For the loop alone. */
final class PacketWriter implements ChannelOutboundBuffer.MessageProcessor {
    private static final int BATCH = 32;

    /** Bounds a turn, since each write's listener may write another. */
    private static final int MESSAGES_PER_TURN = 16 * BATCH;

    private final GyreDatagramChannel channel;

    /** Copies of the first messages of Netty's queue. */
    private final List<Packet> staged = new ArrayList<>();

    private boolean inFlight;

    // The outcome of the last send, until write() takes it up under Netty's guard against re-entry.
    private int sentPackets;
    private @Nullable Exception sendFailure;

    PacketWriter(GyreDatagramChannel channel) {
        this.channel = channel;
    }

    /** Returns the message if it can be sent, and otherwise throws. */
    static Object checked(Object message) {
        Object content = message;
        if (message instanceof AddressedEnvelope<?, ?> envelope) {
            content = envelope.content();
            if (envelope.recipient() != null) {
                Addresses.resolved(envelope.recipient());
            }
        }
        if (content instanceof ByteBuf) {
            return message;
        }
        throw new UnsupportedOperationException("a datagram channel sends a ByteBuf, alone or in an envelope, not a "
                + content.getClass().getName() + ": add an encoder for it");
    }

    boolean isSending() {
        return inFlight;
    }

    void write(ChannelOutboundBuffer queue, int maxMessages) throws Exception {
        acknowledge(queue);
        int budget = Math.min(maxMessages, MESSAGES_PER_TURN);
        for (int left = budget; !queue.isEmpty() && channel.isAttached(); left -= acknowledge(queue)) {
            if (left <= 0) {
                channel.requestTurn();
                return;
            }
            if (staged.isEmpty()) {
                queue.forEachFlushedMessage(this);
            }
            if (!send()) {
                inFlight = true;
                return;
            }
        }
    }

    @Override
    public boolean processMessage(Object message) {
        Packet packet = message instanceof AddressedEnvelope<?, ?> envelope
                ? packet((ByteBuf) envelope.content(), (InetSocketAddress) envelope.recipient())
                : packet((ByteBuf) message, null);
        // One with nowhere to go has to fail alone.
        boolean addressed = isAddressed(packet);
        if (addressed || staged.isEmpty()) {
            staged.add(packet);
        }
        return addressed && staged.size() < BATCH;
    }

    private static Packet packet(ByteBuf content, @Nullable InetSocketAddress target) {
        return new Packet(content.isReadable() ? Bytes.copyOf(content.nioBuffer()) : Bytes.EMPTY, target);
    }

    private boolean isAddressed(Packet packet) {
        return packet.target() != null || channel.isConnected();
    }

    /** Returns false if the send is in flight. */
    private boolean send() {
        try {
            if (!isAddressed(staged.getFirst())) {
                throw new NotYetConnectedException();
            }
            sentPackets = channel.socket().send(staged);
            if (channel.local == null) {
                // Sending has bound it.
                channel.recordLocalAddress(null);
            }
            return sentPackets > 0;
        } catch (IOException | RuntimeException e) {
            sendFailure = e;
            return true;
        }
    }

    /** Completes the messages of the last send, and returns how many. Their listeners may write, flush or close. */
    private int acknowledge(ChannelOutboundBuffer queue) {
        int sent = sentPackets;
        Exception failure = sendFailure;
        sentPackets = 0;
        sendFailure = null;
        if (sent == 0 && failure != null) {
            staged.removeFirst();
            queue.remove(failure);
            return 1;
        }
        List<Packet> gone = staged.subList(0, sent);
        for (Packet packet : gone) {
            channel.core().counters().sent(packet.payload().size());
        }
        gone.clear();
        for (int i = 0; i < sent; i++) {
            queue.remove();
        }
        return sent;
    }

    /** The send in flight has finished. */
    void finished(int sent, @Nullable IOException failure) {
        inFlight = false;
        sentPackets = sent;
        sendFailure = failure;
        channel.resumeWriting();
    }

    /** The socket has left its loop, and a send that was still in flight has sent nothing. */
    void leaveLoop() {
        inFlight = false;
        staged.clear();
    }
}
