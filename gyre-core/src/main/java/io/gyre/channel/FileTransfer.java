package io.gyre.channel;

import io.gyre.connection.Connection;
import io.gyre.connection.FlushMark;
import io.gyre.connection.Region;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.transport.socket.Arguments;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/** A region of a file on its way out: whole into the send queue, or in chunks through stages that must see it. */
final class FileTransfer {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int CHUNKS_AT_A_TIME = 4;

    private final PipelineRunner runner;
    private final Region region;
    private final Promise<@Nullable Void> sent;

    /** A stream and not a FileChannel, which an interrupt of the loop would close. */
    private @Nullable InputStream reader;

    private byte @Nullable [] chunk;

    /** How much of the region the connection counts as held back. */
    private long held;

    private boolean failed;

    FileTransfer(PipelineRunner runner, Region region) {
        this.runner = runner;
        this.region = region;
        sent = runner.connection().newPromise();
    }

    LoopFuture<@Nullable Void> future() {
        return sent;
    }

    /** Does what can be done now for the node that sends it, and returns whether the writes after it may go on. */
    boolean proceed(Node sender) {
        StageNode entry = entry(sender);
        StageNode next = nextStage(sender);
        if (next != null && next != entry) {
            return goRound(next);
        }
        Signal last = Signal.flush(sent);
        try {
            if (entry != null && (isSendingFile(entry) || !feed(entry))) {
                setHeld(region.remaining());
                return false;
            }
            finish();
            if (entry == null) {
                runner.sender().write(region);
            }
        } catch (IOException error) {
            fail(error);
            runner.connection().loseOutput(error);
            runner.close(error);
            last = new Signal(Signal.Kind.FLUSH, new AbortWhenReached(runner.connection(), error));
        }
        if (entry == null) {
            runner.output().arriveAtSocket(last);
        } else {
            entry.signal(last);
        }
        return true;
    }

    /**
     * The stage to write the file's bytes to, or null if they go straight to the socket. Stages are known to take the
     * stream's bytes if they are below an encoder, or are byte filters.
     */
    private static @Nullable StageNode entry(Node sender) {
        StageNode entry = null;
        boolean belowEncoder = false;
        for (Node node = sender.output(); node != null; node = node.output()) {
            if (node instanceof CodecNode codec && codec.encodes()) {
                belowEncoder = true;
                entry = null;
            } else if (entry == null && node instanceof StageNode stage && (belowEncoder || stage.filtersBytes())) {
                entry = stage;
            }
        }
        return entry;
    }

    private static @Nullable StageNode nextStage(Node from) {
        Node node = from.output();
        while (node != null && !(node instanceof StageNode)) {
            node = node.output();
        }
        return (StageNode) node;
    }

    /**
     * Passes a stage that is not to see the file, once the earlier output has left it. The file then goes on as that
     * stage's own, so that nothing which the stage sends later can land inside it.
     */
    private boolean goRound(StageNode stage) {
        stage.flush();
        if (stage.isHolding()) {
            setHeld(region.remaining());
            return false;
        }
        stage.passFile(this);
        return true;
    }

    /** Whether this stage or one below it is still busy with a file. */
    private static boolean isSendingFile(@Nullable StageNode stage) {
        return stage != null && (stage.out().hasFile() || isSendingFile(nextStage(stage)));
    }

    /** Writes chunks while the queue is short, and returns whether that was the last. */
    private boolean feed(StageNode entry) throws IOException {
        for (int count = 0; region.remaining() > 0; count++) {
            if (count == CHUNKS_AT_A_TIME
                    || runner.sender().outputInMemory() > runner.limits().lowWaterMark()) {
                return false;
            }
            if (reader == null || chunk == null) {
                Arguments.checkSendable(region.path());
                chunk = new byte[(int) Math.min(region.remaining(), CHUNK_BYTES)];
                reader = Files.newInputStream(region.path());
                region.requireWithin(Files.size(region.path()));
                reader.skipNBytes(region.position());
            }
            int read = reader.read(chunk, 0, (int) Math.min(region.remaining(), chunk.length));
            if (read < 0) {
                throw new EOFException(region.path() + " was cut short at byte " + region.position());
            }
            region.advance(read);
            entry.write(entry.sink().write(chunk, 0, read));
        }
        return true;
    }

    boolean hasFailed() {
        return failed;
    }

    void fail(Throwable cause) {
        failed = true;
        finish();
        sent.fail(cause);
    }

    private void finish() {
        setHeld(0);
        try {
            if (reader != null) {
                reader.close();
            }
        } catch (IOException ignored) {
            // It was only read, so nothing is lost.
        }
    }

    private void setHeld(long bytes) {
        if (bytes != held) {
            runner.sender().hold(0, bytes - held);
            held = bytes;
        }
    }

    /** What came before a file that failed still goes out. A reset follows, so that it does not look like the whole. */
    private record AbortWhenReached(Connection connection, IOException error) implements FlushMark {
        @Override
        public void reached() {
            connection.abort(error);
        }

        @Override
        public void failed(Throwable cause) {
            connection.abort(error);
        }
    }
}
