package io.gyre.channel;

import io.gyre.buffer.Buffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Changes to a live pipeline. Links change at once; waiting input moves as soon as no callback is reading it. */
final class Edits {
    private Edits() {}

    static Node lastByteNode(Connection connection) {
        connection.requireLoop("an edit of the pipeline");
        Node node = connection.wire;
        while (node.above instanceof StageNode next && next.filtersBytes()) {
            node = next;
        }
        return node;
    }

    static void insert(Node below, Filter<?, ?> filter) {
        Connection connection = below.connection;
        begin(below);
        connection.outbound.requireNothingBehindFile();
        StageNode node = new StageNode(connection, filter);
        Node above = below.above();
        node.streamed = below.passesStream();
        node.below = below;
        node.above = above;
        below.above = node;
        above.below = node;
        connection.flow.hasStages = true;
        List<Node> readers = new ArrayList<>(List.of(above));
        while (readers.getLast().ignoresInput()) {
            readers.add(readers.getLast().above());
        }
        connection.inbound.rearrange(readers, () -> takeBack(readers, node));
        node.open();
    }

    /** Gives a new filter the input that waits above it, of which none has been decoded. */
    private static void takeBack(List<Node> readers, StageNode filter) {
        // What was left unread at the end of input is not offered again.
        if (readers.getLast().endHandled) {
            filter.inputEnded = true;
            return;
        }
        for (Node reader : readers) {
            if (reader instanceof CodecNode codec && codec.unreadBytes() > 0) {
                codec.inputTaken();
            }
            handOver(reader, filter, true);
            reader.inputEnded = false;
            reader.endHandled = false;
        }
    }

    static void remove(Connection connection, Filter<?, ?> filter) {
        begin(connection.wire);
        connection.outbound.requireNothingBehindFile();
        for (Node node = connection.wire.above; node != null; node = node.above) {
            if (node instanceof StageNode stage && stage.stage == (Object) filter) {
                Node above = stage.above();
                stage.below().above = above;
                above.below = stage.below;
                connection.inbound.rearrange(List.of(stage), () -> {
                    if (!above.endHandled) {
                        handOver(stage, above, false);
                    }
                });
                connection.wire.retire(stage);
                connection.outbound.afterStages(stage::retire);
                return;
            }
        }
        throw new IllegalArgumentException(filter.getClass().getName() + " is not in the pipeline of " + connection);
    }

    /** Puts a new run of nodes in place of all those above {@code base}. */
    static void replace(Node base, Node first, HandlerNode end) {
        Connection connection = base.connection;
        begin(base);
        List<Node> old = new ArrayList<>();
        for (Node node = base.above; node != null; node = node.above) {
            boolean decodedWaits = node.hasMessages() || (node.unreadBytes() > 0 && !node.streamed);
            if (decodedWaits && !old.isEmpty()) {
                throw new IllegalStateException("cannot upgrade while decoded messages wait for the old layers");
            }
            old.add(node);
        }
        if (hasStage(base.above) || hasStage(first)) {
            connection.outbound.requireNothingBehindFile();
        }
        base.above = first;
        connection.install(end);
        if (!old.isEmpty()) {
            // From the socket outwards, each in front of the last: what got furthest arrived first.
            connection.inbound.rearrange(old, () -> old.forEach(node -> handOver(node, first, true)));
            old.forEach(connection.wire::retire);
            connection.outbound.afterWrites(() -> old.reversed().forEach(Edits::seeOff));
        }
        for (Node node = first; node != null; node = node.above) {
            if (node instanceof StageNode stage) {
                connection.flow.hasStages = true;
                stage.open();
            }
        }
    }

    private static void begin(Node at) {
        Connection connection = at.connection;
        connection.requireLoop("an edit of the pipeline");
        if (at.removed) {
            throw new IllegalStateException("the layer before this position has left the pipeline");
        }
        if (connection.isClosed()) {
            throw new IllegalStateException(connection + " is closed");
        }
        // Writes made before the edit, from any thread, take the old way.
        connection.outbound.drain();
        if (!connection.outbound.isBusy()) {
            connection.flow.flushStages();
        }
    }

    private static boolean hasStage(@Nullable Node from) {
        return from != null && (from instanceof StageNode || hasStage(from.above));
    }

    private static void seeOff(Node node) {
        if (node instanceof StageNode stage) {
            stage.retire();
        }
    }

    /** Moves what waits at one node to another, in front of what waits there or behind it. */
    private static void handOver(Node from, Node to, boolean inFront) {
        Buffer bytes = from.bytes;
        if (bytes != null && !bytes.isEmpty()) {
            if (inFront) {
                bytes.write(to.bytes());
            }
            to.addBytes(bytes);
        }
        if (from.waiting != null) {
            if (inFront && to.waiting != null) {
                from.waiting.addAll(to.waiting);
                to.waiting = null;
            }
            from.waiting.forEach(to::enqueue);
        }
        from.waiting = null;
        from.fresh = false;
        to.inputEnded |= from.inputEnded;
        to.inputFailed |= from.inputFailed;
    }
}
