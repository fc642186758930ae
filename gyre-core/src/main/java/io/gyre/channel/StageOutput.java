package io.gyre.channel;

import io.gyre.buffer.Buffer;
import io.gyre.connection.Connection;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Passes what a stage sends to the node below, in order: messages, {@link Signal}s and {@link FileTransfer}s. */
final class StageOutput {
    private record Waiting(Object item, long estimate) {}

    private final StageNode stage;

    /** A file that could not be finished at once, and what the stage has sent since. */
    private @Nullable ArrayDeque<Waiting> backlog;

    /** Whether a file has failed here. Only a close may follow it, or the stream would have a gap. */
    private boolean cutShort;

    StageOutput(StageNode stage) {
        this.stage = stage;
    }

    boolean hasFile() {
        return backlog != null;
    }

    /** Whether no file holds up what is sent now, or has failed before it. */
    boolean isClear() {
        return backlog == null && !cutShort;
    }

    void send(Object item) {
        OutputDispatcher output = stage.runner.output();
        output.enter();
        try {
            if (output.isEditPending()) {
                Object kept = Messages.keep(item);
                output.afterWrites(() -> send(kept), item);
            } else if (backlog != null || !pass(item)) {
                addToBacklog(Messages.keep(item));
            }
        } finally {
            output.leave();
        }
    }

    private void addToBacklog(Object item) {
        OutputDispatcher output = stage.runner.output();
        if (backlog == null) {
            backlog = new ArrayDeque<>(2);
            output.countStageFile(1);
        }
        long estimate = output.estimate(item);
        backlog.add(new Waiting(item, estimate));
        // Past the limit this aborts the connection, which then drops the backlog.
        var _ = stage.runner.sender().addInTransit(estimate);
    }

    /** Returns false if the item is a file that cannot be finished yet. */
    private boolean pass(Object item) {
        if (cutShort && !Signal.CLOSE.equals(item)) {
            discard(item);
            return true;
        }
        switch (item) {
            case FileTransfer file -> {
                boolean finished = file.proceed(stage);
                cutShort = file.hasFailed();
                return finished;
            }
            case Signal signal -> stage.signalOutput(signal);
            default -> stage.writeOutput(item);
        }
        return true;
    }

    /** Goes on with the file, and with what waits behind it. */
    void proceed() {
        Connection connection = stage.runner.connection();
        while (backlog != null && pass(backlog.element().item)) {
            connection.sender().removeInTransit(removeFirst(backlog).estimate);
        }
    }

    /** The socket takes nothing more. */
    void drop() {
        while (backlog != null) {
            Waiting lost = removeFirst(backlog);
            stage.runner.sender().removeInTransit(lost.estimate);
            discard(lost.item);
        }
    }

    private void discard(Object item) {
        Throwable cause = stage.runner.closedError();
        switch (item) {
            case Signal _, FileTransfer _ -> OutputDispatcher.fail(item, cause);
            case Buffer bytes -> bytes.clear();
            default -> stage.runner.output().tellAtClose(() -> stage.discardOutput(item, cause));
        }
    }

    private Waiting removeFirst(ArrayDeque<Waiting> from) {
        Waiting first = from.remove();
        if (from.isEmpty()) {
            backlog = null;
            stage.runner.output().countStageFile(-1);
        }
        return first;
    }
}
