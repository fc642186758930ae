package io.gyre.http.websocket;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.buffer.MalformedTextException;
import io.gyre.channel.Channel;
import io.gyre.channel.Codec;
import io.gyre.channel.Filter;
import io.gyre.channel.Pause;
import io.gyre.channel.Pipeline;
import io.gyre.channel.StageContext;
import io.gyre.loop.Promise;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One WebSocket connection's life after its opening handshake. It is a filter below the codec, where it passes bytes on
 * a read at a time, so that messages go straight from the decoder to the handler and from the handler to the encoder.
 */
final class Session implements Filter<Buffer, Buffer>, MessageDecoder.Listener {
    /** One read can inflate to a thousand times its size. After this much, other connections get a turn. */
    private static final int INFLATED_BYTES_AT_A_TIME = 1024 * 1024;

    private final Agreement agreement;
    private final MessageDecoder decoder;
    private final MessageEncoder encoder;

    /** The parts that need the stage's context. */
    private record Open(StageContext<Buffer, Buffer> context, ClosingHandshake closing, Heartbeat heartbeat) {}

    private @Nullable Open open;
    private @Nullable Pings pings;
    private @Nullable MessageTimer messageTimer;
    private int inflatedBytes;
    private boolean hasDelivered;

    /** The input, once the channel is closing and the pipeline offers the decoder no more. */
    private @Nullable Buffer lastInput;

    private Session(Agreement agreement) {
        this.agreement = agreement;
        decoder = new MessageDecoder(this, agreement.role(), agreement.deflate(), agreement.settings());
        encoder = MessageEncoder.of(agreement.role(), agreement.deflate());
    }

    /** Adds the layers of a new session. */
    static Pipeline<Message, Message> addTo(Pipeline<Buffer, Buffer> pipeline, Agreement agreement) {
        Session session = new Session(agreement);
        return pipeline.add(session).add(Codec.of(() -> session.decoder, session.encoder));
    }

    private Open open() {
        return requireNonNull(open);
    }

    // The stage's callbacks.

    @Override
    public void onOpen(StageContext<Buffer, Buffer> context) {
        var closing = new ClosingHandshake(context, encoder);
        var heartbeat = new Heartbeat(
                context, agreement.settings().heartbeat(), () -> closing.sendControl(Frames.PING, Bytes.EMPTY));
        open = new Open(context, closing, heartbeat);
        heartbeat.start();
        context.channel().set(WebSocket.KEY, new WebSocket(this, context.channel(), agreement));
    }

    @Override
    public void onMessage(StageContext<Buffer, Buffer> context, Buffer bytes) {
        open().heartbeat.heard();
        if (open().closing.peerStatus() != null) {
            bytes.clear();
        } else if (lastInput == null) {
            hasDelivered = true;
            context.deliver(bytes);
        } else {
            skim(lastInput.write(bytes));
        }
    }

    @Override
    public void onEndOfInput(StageContext<Buffer, Buffer> context) {
        open().closing.onSocketEnd();
    }

    @Override
    public void onShutdownOutput(StageContext<Buffer, Buffer> context) {
        sendOwedPong();
        open().closing.onShutdownOutput();
    }

    @Override
    public void onCloseRequest(StageContext<Buffer, Buffer> context) {
        sendOwedPong();
        // A close from another thread can come between the first bytes and the decoder. No frame can be found then.
        boolean inputLost = hasDelivered && !decoder.hasSeenInput();
        if (open().closing.onCloseRequest(inputLost)) {
            lastInput = decoder.startSkipping();
            skim(lastInput);
        }
    }

    private void skim(Buffer in) {
        try {
            decoder.skim(in);
        } catch (IOException | MalformedTextException error) {
            open().context.fail(error);
        }
    }

    /** The deflater and the inflater are the running loop's, and are never kept between messages. */
    @Override
    public boolean canMove(StageContext<Buffer, Buffer> context) {
        return true;
    }

    @Override
    public void onClose(StageContext<Buffer, Buffer> context, @Nullable Throwable cause) {
        if (pings != null) {
            pings.failUnanswered(cause != null ? cause : closed());
        }
    }

    // The decoder's news.

    @Override
    public Buffer newBuffer() {
        return open().context.newBuffer();
    }

    @Override
    public void onPing(Bytes payload) {
        pings().onPing(payload);
    }

    @Override
    public void onPong(Bytes payload) {
        if (pings != null) {
            pings.onPong(payload);
        }
    }

    @Override
    public void onPeerClose(CloseStatus status) {
        open().heartbeat.stop();
        open().closing.onPeerClose(status);
    }

    @Override
    public void onPartialMessage() {
        if (messageTimer == null) {
            messageTimer = new MessageTimer(
                    open().context, decoder, agreement.settings().messageTimeout(), error -> {
                        onBadInput(error);
                        open().context.channel().close(error);
                    });
        }
        messageTimer.start();
    }

    @Override
    public void onInflated(int bytes) {
        inflatedBytes += bytes;
        if (inflatedBytes >= INFLATED_BYTES_AT_A_TIME) {
            inflatedBytes = 0;
            Pause pause = open().context.channel().newPause();
            pause.pause();
            open().context.schedule(() -> {}, Duration.ZERO).addListener(_ -> pause.resume());
        }
    }

    @Override
    public void onBadInput(Exception error) {
        open().closing.propose(CloseStatus.forBadInput(error));
    }

    // Pings.

    private Pings pings() {
        if (pings == null) {
            pings = new Pings(open().context.channel(), open().closing::sendControl);
        }
        return pings;
    }

    private void sendOwedPong() {
        if (pings != null) {
            pings.sendOwedPong();
        }
    }

    /** Any thread. */
    void ping(Promise<Duration> roundTrip) {
        Channel<?> channel = open().context.channel();
        // A task of the channel runs behind the caller's earlier writes, and is cancelled if the channel has closed.
        channel.schedule(() -> startPing(roundTrip), Duration.ZERO).addListener(started -> {
            if (!started.isSuccess()) {
                roundTrip.fail(closed());
            }
        });
    }

    private void startPing(Promise<Duration> roundTrip) {
        if (open().closing.hasSentClose()) {
            roundTrip.fail(closed());
        } else {
            pings().ping(roundTrip);
        }
    }

    private static SocketException closed() {
        return new SocketException("the channel closed before a pong came");
    }

    // For any thread.

    ClosingHandshake closing() {
        return open().closing;
    }

    MessageDecoder decoder() {
        return decoder;
    }
}
