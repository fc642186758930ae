package io.gyre.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.OpenFile;
import io.gyre.driver.StreamSocket;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Records a stream's events, and keeps sending until all that it was given has gone. */
public final class StreamProbe extends Probe implements StreamSocket.Listener {
    public final StreamSocket socket;
    public final ByteArrayOutputStream input = new ByteArrayOutputStream();
    public Runnable onReceive = () -> {};
    public boolean inputEnded;
    public boolean inFlight;
    public long unsent;
    public int checks;
    public IOException checkFailure;

    private Segment next;
    private OpenFile file;
    private long position;

    StreamProbe(Rig rig, StreamSocket socket) {
        super(rig);
        this.socket = socket;
    }

    public void send(byte[] data) {
        send(rig.segments(data, 64 * 1024), data.length);
    }

    public void send(Segment first, long bytes) {
        next = first;
        file = null;
        unsent = bytes;
        resume();
    }

    public void sendFile(OpenFile source, long from, long bytes) {
        file = source;
        position = from;
        unsent = bytes;
        resume();
    }

    private void resume() {
        try {
            while (unsent > 0 && !inFlight) {
                long taken = file == null ? socket.send(next, unsent) : socket.sendFile(file, position, unsent);
                inFlight = taken == StreamSocket.IN_FLIGHT;
                advance(taken);
            }
        } catch (IOException e) {
            failures.add(e);
        }
    }

    private void advance(long bytes) {
        assertThat(bytes).as("bytes taken").isBetween(0L, unsent);
        unsent -= bytes;
        position += bytes;
        for (long left = file == null ? bytes : 0; left > 0; ) {
            int step = (int) Math.min(left, next.length());
            next.head += step;
            left -= step;
            if (next.length() == 0) {
                next = next.next;
            }
        }
    }

    /** Reads until this many bytes have arrived in all, and returns them. */
    public byte[] receive(int length) throws IOException {
        socket.setReading(true);
        rig.until(() -> input.size() >= length);
        return input.toByteArray();
    }

    @Override
    public void connected() {
        record("connected");
    }

    @Override
    public void connectFailed(IOException cause) {
        record("connectFailed", cause);
    }

    @Override
    public void received(Segment data) {
        byte[] bytes = new byte[data.length()];
        data.memory.get(data.head, bytes);
        data.release();
        record("received");
        assertThat(bytes).as("bytes received").isNotEmpty();
        assertThat(inputEnded).as("data follows the end").isFalse();
        input.writeBytes(bytes);
        onReceive.run();
    }

    @Override
    public void endOfInput() {
        record("endOfInput");
        endInput();
    }

    @Override
    public void receiveFailed(IOException cause) {
        record("receiveFailed", cause);
        endInput();
    }

    private void endInput() {
        assertThat(inputEnded).as("the input ends twice").isFalse();
        inputEnded = true;
    }

    @Override
    public void sent(long bytes) {
        record("sent");
        assertThat(bytes).as("bytes sent").isPositive();
        endFlight();
        advance(bytes);
        resume();
    }

    @Override
    public void sendFailed(IOException cause) {
        record("sendFailed", cause);
        endFlight();
    }

    /** Checks the socket, and returns the failure in the answer. */
    public IOException check() throws IOException {
        int before = checks;
        socket.check();
        rig.until(() -> checks > before);
        return checkFailure;
    }

    @Override
    public void checked(IOException failure) {
        record("checked");
        checks++;
        checkFailure = failure;
    }

    private void endFlight() {
        assertThat(inFlight).as("a send was in flight").isTrue();
        inFlight = false;
    }
}
