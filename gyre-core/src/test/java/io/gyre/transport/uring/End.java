package io.gyre.transport.uring;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.StreamSocket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The driver's end of a connection. It sends and expects {@link Numbered} bytes, and records its other events. */
final class End implements StreamSocket.Listener {
    final StreamSocket socket;
    final List<String> events = new ArrayList<>();
    long received;
    long sent;
    int largestSegment;
    boolean echoes;
    Consumer<Segment> afterReceive = Segment::release;

    private final SegmentPool pool;
    private final Consumer<Throwable> faults;
    private final List<Segment> inFlight = new ArrayList<>();
    private long toSend;
    private int pieceBytes = SegmentPool.LARGEST;

    End(StreamSocket socket, SegmentPool pool, Consumer<Throwable> faults) {
        this.faults = faults;
        this.socket = socket;
        this.pool = pool;
    }

    @Override
    public void failed(Throwable cause) {
        events.add("failed: " + cause);
        faults.accept(cause);
    }

    boolean isSending() {
        return !inFlight.isEmpty();
    }

    void write(long bytes, int inPiecesOf) {
        pieceBytes = inPiecesOf;
        toSend += bytes;
        try {
            while (!isSending() && sent < toSend) {
                int length = (int) Math.min(toSend - sent, 128 * 1024);
                long taken = socket.send(chain(length), length);
                if (taken != StreamSocket.IN_FLIGHT) {
                    sent += taken;
                    scribbleAndRelease();
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Segment chain(int length) {
        for (int offset = 0; offset < length; offset += pieceBytes) {
            int size = Math.min(pieceBytes, length - offset);
            Segment piece = pool.take(size);
            piece.roomView().put(Numbered.range(sent + offset, size));
            piece.tail += size;
            if (isSending()) {
                inFlight.getLast().next = piece;
            }
            inFlight.add(piece);
        }
        return inFlight.getFirst();
    }

    /** If the kernel were still to read this memory, the peer would notice. */
    void scribbleAndRelease() {
        for (Segment piece : inFlight) {
            piece.memory.put(piece.head, new byte[piece.length()]);
            piece.release();
        }
        inFlight.clear();
    }

    @Override
    public void received(Segment data) {
        int length = data.length();
        largestSegment = Math.max(largestSegment, length);
        received = Numbered.verify(received, data.bytesView(length));
        afterReceive.accept(data);
        if (echoes) {
            write(length, pieceBytes);
        }
    }

    @Override
    public void sent(long bytes) {
        sent += bytes;
        scribbleAndRelease();
        if (!events.contains("detaching")) {
            write(0, pieceBytes);
        }
    }

    @Override
    public void sendFailed(IOException cause) {
        scribbleAndRelease();
        events.add("sendFailed");
    }

    @Override
    public void connected() {
        events.add("connected");
    }

    @Override
    public void connectFailed(IOException cause) {
        events.add("connectFailed");
    }

    @Override
    public void endOfInput() {
        events.add("endOfInput");
    }

    @Override
    public void receiveFailed(IOException cause) {
        events.add("receiveFailed");
    }

    void detach() {
        events.add("detaching");
        socket.detach();
    }

    @Override
    public void detached() {
        scribbleAndRelease();
        events.add("detached");
    }

    @Override
    public void closed() {
        scribbleAndRelease();
        events.add("closed");
    }
}
