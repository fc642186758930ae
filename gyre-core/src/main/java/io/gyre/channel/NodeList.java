package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's nodes, and the edits to them. Where a node is asked for, null stands for the socket. The links for input
 * change at once, and waiting input moves as soon as no callback is reading it.
 */
final class NodeList {
    /** Waiting input that an edit has yet to move, with the new filter if that edit was an insertion. */
    private record Move(@Nullable StageNode inserted, Runnable work) {}

    /** What edits have left to do. */
    private static final class Edits {
        private final ArrayDeque<Move> moves = new ArrayDeque<>(2);

        /** Nodes that were unlinked, and that may yet hold memory or be owed a callback. */
        private final List<Node> removed = new ArrayList<>(2);
    }

    private @Nullable Node first;
    private volatile @Nullable HandlerNode handler;
    private @Nullable Edits edits;

    /** Every node knows it, so an idle connection is spared a field here. */
    private PipelineRunner runner() {
        return first().runner;
    }

    Node first() {
        return requireNonNull(first);
    }

    /** Any thread. */
    HandlerNode handler() {
        return requireNonNull(handler);
    }

    /** The node that now takes the input from a place, even if the node at that place has been removed. */
    Node after(@Nullable Node place) {
        while (place != null && place.isRemoved()) {
            place = place.below();
        }
        return place == null ? first() : place.next();
    }

    /** The last of the byte filters next to the socket. */
    @Nullable
    Node lastByteFilter() {
        Node last = null;
        while (after(last) instanceof StageNode next && next.filtersBytes()) {
            last = next;
        }
        return last;
    }

    boolean hasStages() {
        return hasStage(first);
    }

    private static boolean hasStage(@Nullable Node from) {
        return from != null && (from instanceof StageNode || hasStage(from.above()));
    }

    /** Visits the stages from the socket outwards. */
    void forEachStage(Consumer<StageNode> visitor) {
        for (Node node = first; node != null; node = node.above()) {
            if (node instanceof StageNode stage) {
                visitor.accept(stage);
            }
        }
    }

    void forEach(Consumer<Node> visitor) {
        for (Node node = first; node != null; node = node.above()) {
            visitor.accept(node);
        }
    }

    /**
     * A snapshot: the removed nodes that may yet hold memory or be called, and then the others from the socket
     * outwards.
     */
    List<Node> includingRemoved() {
        List<Node> all = edits == null ? new ArrayList<>() : new ArrayList<>(edits.removed);
        forEach(all::add);
        return all;
    }

    long retainedBytes() {
        long total = 0;
        for (Node node = first; node != null; node = node.above()) {
            total += node.retainedBytes();
        }
        return total;
    }

    /** Gives back the memory that waiting input can do without. No callback may be running. */
    void compact() {
        for (Node node = first; node != null; node = node.above()) {
            node.compact();
        }
    }

    // Edits.

    /** Puts a node that is not yet in the pipeline on top of another, or of the place where it will join. */
    static void stack(@Nullable Node below, Node node, boolean belowIsNew) {
        node.linkOnto(below);
        if (belowIsNew) {
            requireNonNull(below).linkAbove(node);
        }
    }

    void insert(@Nullable Node below, Filter<?, ?> filter) {
        beginEdit(runner(), below);
        requireNoFile();
        StageNode node = new StageNode(runner(), filter);
        Node above = after(below);
        node.linkOnto(below);
        node.linkAbove(above);
        link(below, node);
        above.linkBelow(node);
        runner().output().reroute(() -> changeOutput(above, node));

        List<Node> readers = new ArrayList<>(List.of(above));
        while (readers.getLast().ignoresInput()) {
            readers.add(readers.getLast().next());
        }
        move(readers, new Move(node, () -> takeBack(readers, node)));
        node.open();
    }

    /** Gives a new filter the input that waits above it, of which none has been decoded. */
    private static void takeBack(List<Node> readers, StageNode filter) {
        if (readers.getLast().hasHandledEnd()) {
            // What was left unread at the end of input is not offered again.
            filter.addEnd();
            return;
        }
        for (Node reader : readers) {
            if (reader instanceof CodecNode codec && codec.unreadBytes() > 0) {
                codec.inputTaken();
            }
            filter.takeInputOf(reader, true);
            reader.forgetEnd();
        }
    }

    void remove(Filter<?, ?> filter) {
        beginEdit(runner(), null);
        requireNoFile();
        StageNode stage = find(filter);
        Node below = stage.below();
        Node above = stage.next();
        link(below, above);
        above.linkBelow(below);
        unlinked(stage);
        Move last = edits().moves.peekLast();
        if (last != null && last.inserted == stage) {
            // It leaves before it was given any input, so there is none to move either way.
            edits().moves.removeLast();
        } else {
            move(List.of(stage), new Move(null, () -> {
                if (!above.hasHandledEnd()) {
                    above.takeInputOf(stage, false);
                }
            }));
        }
        runner().output().reroute(() -> {
            changeOutput(above, below);
            runner().output().afterStages(() -> notifyRemoved(stage));
        });
    }

    private StageNode find(Filter<?, ?> filter) {
        for (Node node = first; node != null; node = node.above()) {
            if (node instanceof StageNode stage && stage.runs(filter)) {
                return stage;
            }
        }
        throw new IllegalArgumentException(filter.getClass().getName() + " is not in the pipeline of " + runner());
    }

    /** Puts a new run of nodes, from {@code start} to {@code end}, in place of all those above {@code base}. */
    void replace(@Nullable Node base, Node start, HandlerNode end) {
        PipelineRunner runner = end.runner;
        beginEdit(runner, base);
        List<Node> old = new ArrayList<>();
        for (Node node = base == null ? first : base.above(); node != null; node = node.above()) {
            boolean decodedWaits = node.hasMessages() || (node.unreadBytes() > 0 && !node.isOnStream());
            if (decodedWaits && !old.isEmpty()) {
                throw new IllegalStateException("cannot upgrade while decoded messages wait for the old layers");
            }
            old.add(node);
        }
        if (!old.isEmpty()) {
            boolean changesStages = hasStage(old.getFirst()) || hasStage(start);
            if (changesStages) {
                requireNoFile();
            }
            runner.output().reroute(changesStages ? this::abortIfStageSendsFile : () -> {});
        }
        link(base, start);
        handler = end;
        runner.output().allowWriter(end.channel());
        if (!old.isEmpty()) {
            // Each node's input goes in front of that of the one below, since what got furthest arrived first.
            move(old, new Move(null, () -> old.forEach(node -> start.takeInputOf(node, true))));
            old.forEach(this::unlinked);
            runner.output().afterWrites(() -> old.reversed().forEach(this::notifyRemoved), null);
            runner.upgraded();
        }
        for (Node node = start; node != null; node = node.above()) {
            if (node instanceof StageNode stage) {
                stage.open();
            }
        }
    }

    private static void beginEdit(PipelineRunner runner, @Nullable Node place) {
        runner.requireLoop("an edit of the pipeline");
        // This comes first, as the writes that it carries out may themselves edit the pipeline.
        runner.output().drain();
        if (place != null && place.isRemoved()) {
            throw new IllegalStateException("the layer before this position has left the pipeline");
        }
        if (runner.state().isClosed()) {
            throw new IllegalStateException(runner + " is closed");
        }
    }

    private void requireNoFile() {
        if (runner().output().hasFile()) {
            throw fileInTheWay();
        }
    }

    private void changeOutput(Node node, @Nullable Node output) {
        abortIfStageSendsFile();
        node.linkOutput(output);
    }

    /** The writes that had to go ahead of an edit may have begun a file, and by then the edit cannot be refused. */
    private void abortIfStageSendsFile() {
        if (runner().output().hasStageFile()) {
            runner().abortAndReport(fileInTheWay());
        }
    }

    private static IllegalStateException fileInTheWay() {
        return new IllegalStateException("cannot add or remove a stage while a file passes through the pipeline");
    }

    private void link(@Nullable Node below, Node above) {
        if (below == null) {
            first = above;
        } else {
            below.linkAbove(above);
        }
    }

    private void unlinked(Node node) {
        node.unlinked();
        edits().removed.add(node);
        runner().cancelTasksOf(node);
    }

    private void notifyRemoved(Node node) {
        if (node instanceof StageNode stage) {
            stage.notifyRemoved();
            // The search starts at the end, where it is unless many edits have had to wait.
            int index = stage.isSpent() ? edits().removed.lastIndexOf(stage) : -1;
            if (index >= 0) {
                edits().removed.remove(index).forgetBuffers();
            }
        }
    }

    /** Moves waiting input after an edit: at once, unless a callback may be reading it. */
    private void move(List<Node> sources, Move move) {
        boolean inUse = runner().input().isDispatching()
                && sources.stream()
                        .anyMatch(node -> node.hasNewBytes() || (node instanceof StageNode s && s.isReceiving()));
        if (inUse || !edits().moves.isEmpty()) {
            edits().moves.add(move);
        } else {
            runner().lease().enter();
            try {
                move.work.run();
            } finally {
                runner().lease().exit();
            }
        }
        runner().input().interrupt();
    }

    /** Does what edits had to put off. No callback may be running, and the caller holds the lease. */
    void finishEdits() {
        Edits left = edits;
        if (left == null) {
            return;
        }
        // By index, as a handler's last callback may edit the pipeline again.
        for (int i = 0; i < left.removed.size(); i++) {
            if (left.removed.get(i) instanceof HandlerNode old) {
                old.notifyRemoved();
            }
        }
        while (!left.moves.isEmpty()) {
            left.moves.remove().work.run();
        }
        left.removed.stream().filter(Node::isSpent).forEach(Node::forgetBuffers);
        left.removed.removeIf(Node::isSpent);
        if (left.removed.isEmpty()) {
            edits = null;
        }
    }

    private Edits edits() {
        if (edits == null) {
            edits = new Edits();
        }
        return edits;
    }

    /** Gives each node its last callback, and frees all their memory. The caller holds the lease. */
    void close(OutputDispatcher output, @Nullable Throwable cause) {
        List<Node> all = includingRemoved();
        edits = null;
        try {
            if (handler != null) {
                // Every handler is opened before it hears anything else, even if the connection did not get that far.
                handler.open();
            }
            for (Node node : all) {
                if (node instanceof StageNode stage) {
                    stage.out().drop();
                }
            }
            output.finish();
            all.forEach(node -> node.closed(cause));
        } finally {
            // Only now, as a last callback may still have written to a buffer that it was lent.
            all.forEach(Node::freeBuffers);
        }
    }
}
