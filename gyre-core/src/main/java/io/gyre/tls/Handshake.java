package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Pause;
import io.gyre.channel.StageContext;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.tls.internal.Handshaker;
import io.gyre.tls.internal.Loops;
import io.gyre.tls.internal.RecordLayer;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLProtocolException;
import org.jspecify.annotations.Nullable;

/**
 * One connection's handshake, as its loop sees it: whose turn it is, and how long the peer has taken. The engine's work
 * is done in {@link HandshakeStep}s. Every method runs in a callback of the stage.
 */
final class Handshake {
    /** Hears the result. At most one of its methods is called, once. */
    interface Listener {
        void handshakeSucceeded(RecordLayer engine, TlsSession session);

        void handshakeFailed(Throwable cause);
    }

    private enum State {
        /** A server waits for the rest of the client's hello, and has no engine yet. */
        AWAITING_HELLO,
        /** A server has the hello and waits to be admitted. */
        QUEUED,
        /** A step has the engine, and the loop must leave it alone. */
        WORKING,
        AWAITING_PEER,
        ENDED
    }

    /**
     * The peer's clock stands still during each step, so without this a stream of tiny records could go on for ever.
     */
    private static final int MAX_RECORDS = 1024;

    /** How long a peer may take in all before its place can go to a handshake that waits. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    /** A step that lasts longer is taken to be waiting, and no longer keeps other handshakes from starting. */
    private static final Duration LONGEST_COMPUTATION = Duration.ofMillis(50);

    private final StageContext<Buffer, Buffer> context;
    private final Endpoint endpoint;
    private final Records records;
    private final Listener listener;
    private final HandshakeClock clock;

    /** This side's time, which is counted only if a step may wait. Any other step ends by itself. */
    private final HandshakeClock ownClock;

    private final Pause pause;
    private final ClientHello.Framer helloFramer = new ClientHello.Framer();

    /** Whole records for the next step. It is the connection's own buffer, so the group's memory limit counts it. */
    private final Buffer received;

    private State state = State.AWAITING_HELLO;
    private int recordCount;
    private @Nullable ClientHello hello;
    private AdmissionQueue.@Nullable Ticket ticket;
    private @Nullable Handshaker handshaker;
    private @Nullable LoopFuture<HandshakeStep> work;

    Handshake(StageContext<Buffer, Buffer> context, Endpoint endpoint, Records records, Listener listener) {
        this.context = context;
        this.endpoint = endpoint;
        this.records = records;
        this.listener = listener;
        clock = new HandshakeClock(context, endpoint.handshakeTimeout(), this::checkPeersTime);
        ownClock = new HandshakeClock(context, endpoint.handshakeTimeout(), this::checkOwnTime);
        pause = context.channel().newPause();
        received = context.newBuffer();
    }

    void begin() {
        context.demandInput(true);
        if (endpoint instanceof Endpoint.Client client) {
            start(client.handshakers());
        } else {
            clock.start();
        }
    }

    private void start(Function<EventLoop, Handshaker> handshakers) {
        try {
            handshaker = handshakers.apply(context.channel().loop());
        } catch (RuntimeException e) {
            // This is the user's mistake and not the peer's, so it goes on to be logged.
            cancel();
            throw e;
        }
        Loops.charge(context.channel().loop(), handshaker.nativeBytes());
        offload(nextStep());
    }

    /** What the engine may hold outside the heap, which counts against the group's limit. */
    int nativeBytes() {
        return handshaker == null ? 0 : handshaker.nativeBytes();
    }

    /** Whether a step is under way, which may yet finish the handshake or find the peer's alert. */
    boolean isWorking() {
        return state == State.WORKING;
    }

    /** Appends what tells the peer that this side has given up, if there is an engine and the loop may use it now. */
    void closeOutput(Buffer output) throws SSLException {
        if (state == State.AWAITING_PEER) {
            requireNonNull(handshaker).closeOutput(output);
        }
    }

    /** Takes at most one record, because what follows the handshake's last is not the handshake's to read. */
    void receive(Buffer input) {
        if (state == State.QUEUED || state == State.WORKING) {
            // Until more arrives the channel goes on reading, which is how it notices a peer that has left.
            pause.pause();
            context.demandInput(false);
            return;
        }
        try {
            Buffer record = records.next(input);
            if (record != null) {
                take(record);
            }
        } catch (SSLException e) {
            fail(e);
        }
    }

    private void take(Buffer record) throws SSLException {
        if (++recordCount > MAX_RECORDS) {
            throw new SSLProtocolException("the peer's TLS handshake has more than " + MAX_RECORDS + " records");
        }
        boolean endsHello = state == State.AWAITING_HELLO && helloFramer.endsWith(record);
        boolean needsNoAnswer = record.getByte(0) == Records.CHANGE_CIPHER_SPEC && received.isEmpty();
        boolean mayBeAlert = Records.mayBeAlert(record);
        received.write(record, Records.length(record));
        if (state == State.AWAITING_HELLO) {
            if (endsHello) {
                queue((Endpoint.Server) endpoint);
            }
        } else if (mayBeAlert || !needsNoAnswer) {
            HandshakeStep step = nextStep();
            if (step.runQuickly(mayBeAlert)) {
                apply(step);
            } else {
                offload(step);
            }
        }
    }

    private void queue(Endpoint.Server server) {
        state = State.QUEUED;
        clock.stop();
        hello = ClientHello.peek(received);
        AdmissionQueue queue = server.limit().queueOf(context.channel().loop());
        int weight = server.stepsMayWait() ? AdmissionQueue.OWN_THREAD_WEIGHT : 1;
        ticket = queue.join(weight, () -> context.execute(() -> admitted(server)));
    }

    private void admitted(Endpoint.Server server) {
        if (state == State.QUEUED) {
            start(loop -> server.handshakers().apply(requireNonNull(hello), loop));
        }
    }

    private HandshakeStep nextStep() {
        return new HandshakeStep(requireNonNull(handshaker), new Buffer().write(received.readBytes()));
    }

    private void offload(HandshakeStep step) {
        state = State.WORKING;
        clock.stop();
        EventLoop loop = context.channel().loop();
        if (endpoint.stepsMayWait()) {
            ownClock.start();
            if (ticket != null) {
                var _ = context.schedule(ticket::started, LONGEST_COMPUTATION);
            }
            work = Loops.computeOrWait(loop, step::run);
        } else {
            work = loop.compute(step::run);
        }
        var _ = work.addListener(done -> context.execute(() -> stepEnded(step, done.cause())));
    }

    private void stepEnded(HandshakeStep step, @Nullable Throwable error) {
        if (state != State.WORKING) {
            return;
        }
        work = null;
        ownClock.stop();
        if (error != null) {
            fail(error);
        } else {
            apply(step);
        }
    }

    private void apply(HandshakeStep step) {
        boolean sends = !step.output().isEmpty();
        Handshaker.Result result =
                step.finishedHandshake() ? requireNonNull(handshaker).finish() : null;
        if (result != null
                && hello != null
                && !hello.namesServer()
                && result.agreement().serverName() != null) {
            result.records().dispose();
            // Only a user's SSLContext can get here, as it has one session cache for clients with and without a name.
            fail(new SSLHandshakeException("the client named no server, but resumed a session that was made for one"));
            return;
        }
        try {
            if (sends) {
                context.write(step.output());
            }
        } catch (RuntimeException | Error e) {
            if (result != null) {
                result.records().dispose();
            }
            throw e;
        }
        Exception failure = step.failure();
        if (failure != null) {
            fail(failure);
        } else if (result != null) {
            cancel();
            context.retryInput();
            listener.handshakeSucceeded(result.records(), new TlsSession(result.agreement()));
        } else {
            awaitPeer(sends);
        }
    }

    private void awaitPeer(boolean afterSending) {
        state = State.AWAITING_PEER;
        if (ticket != null) {
            ticket.started();
        }
        if (records.hasEnded() && context.unreadBytes() == 0) {
            fail(peerLeft());
            return;
        }
        pause.resume();
        context.demandInput(true);
        context.retryInput();
        if (afterSending) {
            clock.startAfterSending();
        } else {
            clock.start();
        }
    }

    private void checkPeersTime() {
        if (clock.hasRunOut()) {
            fail(new SocketTimeoutException(
                    "the TLS handshake did not end within handshakeTimeout = " + endpoint.handshakeTimeout()));
        } else if (endpoint instanceof Endpoint.Server server
                && clock.hasUsed(GRACE)
                && ticket != null
                && ticket.isWantedByAnother()) {
            fail(new SocketTimeoutException(
                    "the peer held up its TLS handshake for " + GRACE + " while others waited at maxHandshakes = "
                            + server.limit().max()));
        }
    }

    private void checkOwnTime() {
        if (ownClock.hasRunOut() && !requireNonNull(work).isDone()) {
            fail(new SocketTimeoutException("the TLS handshake did not end within handshakeTimeout = "
                    + endpoint.handshakeTimeout() + ", as this side's key manager or trust manager has not returned"));
        }
    }

    private void fail(Throwable cause) {
        cancel();
        listener.handshakeFailed(cause);
    }

    /** Lets go of all that the handshake holds, and does not tell the listener. */
    void cancel() {
        if (state == State.ENDED) {
            return;
        }
        state = State.ENDED;
        if (ticket != null) {
            ticket.giveBack();
        }
        if (work != null) {
            work.cancel(true);
        }
        if (handshaker != null) {
            Loops.charge(context.channel().loop(), -handshaker.nativeBytes());
            handshaker.dispose();
            handshaker = null;
        }
        clock.stop();
        ownClock.stop();
        pause.resume();
        context.demandInput(false);
    }

    static SSLHandshakeException peerLeft() {
        return new SSLHandshakeException("the peer closed the connection during the TLS handshake");
    }
}
