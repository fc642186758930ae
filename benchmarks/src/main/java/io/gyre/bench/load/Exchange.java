package io.gyre.bench.load;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;

/** One connection's way through a script. Its caller polls it. */
final class Exchange implements Closeable {
    private final ByteChannel channel;
    private final Script script;
    private final ByteBuffer scratch;
    private long sendingBatch;
    private long expectedBatch;
    private int sent;
    private int received;

    Exchange(ByteChannel channel, Script script, long firstBatch, ByteBuffer scratch) {
        this.channel = channel;
        this.script = script;
        this.scratch = scratch;
        sendingBatch = firstBatch;
        expectedBatch = firstBatch;
    }

    /** Memory to read into, which one thread's exchanges share. */
    static ByteBuffer newScratch() {
        return ByteBuffer.allocateDirect(256 * 1024);
    }

    /** Whether a batch has been begun, and is not all back. */
    boolean isWaiting() {
        return sent > 0 || expectedBatch < sendingBatch;
    }

    boolean isMidBatch() {
        return sent > 0;
    }

    /** Begins the next batch or goes on with one, and returns whether it has all been sent. */
    boolean send() throws IOException {
        return send(script.batchBytes());
    }

    boolean send(int mostBytes) throws IOException {
        sent += channel.write(script.part(sendingBatch, sent, Math.min(sent + mostBytes, script.batchBytes())));
        if (sent < script.batchBytes()) {
            return false;
        }
        sent = 0;
        sendingBatch++;
        return true;
    }

    /** Reads once, checks what came, and returns whether that completed a batch. */
    boolean receive() throws IOException {
        // With one batch out, ask for a byte too many, which finds a server that says too much.
        int spare = sendingBatch - expectedBatch == 1 && sent == 0 ? 1 : 0;
        scratch.clear().limit(Math.min(scratch.capacity(), script.replyBytes() - received + spare));
        int count = channel.read(scratch);
        if (count < 0) {
            throw new EOFException("the server closed a connection that was owed a reply");
        }
        if (count == 0) {
            return false;
        }
        script.verify(expectedBatch, received, scratch.flip());
        received += count;
        if (received < script.replyBytes()) {
            return false;
        }
        received = 0;
        expectedBatch++;
        return true;
    }

    /** Polls until all that was begun is back. */
    void finish() throws IOException {
        long began = System.nanoTime();
        while (isWaiting()) {
            if (isMidBatch()) {
                send();
            }
            if (!receive()) {
                Patience.check(began);
            }
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
