package io.gyre.channel;

import io.gyre.buffer.Buffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The socket's end of a pipeline. Input starts at the node above it, so it only ever takes output. */
final class Wire extends Node {
    private final WriteQueue queue;

    /** Nodes that an edit has unlinked, and that may yet hold memory or be owed a callback. */
    private @Nullable List<Node> retired;

    Wire(Connection connection) {
        super(connection);
        streamed = true;
        queue = connection.queue;
    }

    void retire(Node node) {
        if (retired == null) {
            retired = new ArrayList<>(2);
        }
        retired.removeIf(Node::isSpent);
        node.removed = true;
        retired.add(node);
    }

    /** The retired nodes, which it forgets, and then the live ones. */
    List<Node> takeAllNodes() {
        List<Node> nodes = retired == null ? new ArrayList<>() : retired;
        retired = null;
        for (Node node = above; node != null; node = node.above) {
            nodes.add(node);
        }
        return nodes;
    }

    @Override
    void releaseBuffers() {
        queue.discard(connection.closedError());
    }

    @Override
    Buffer sink() {
        return queue.sink();
    }

    @Override
    void write(Object message) {
        queue.add((Buffer) message);
    }

    @Override
    void signal(Signal signal) {
        queue.signal(signal);
    }

    @Override
    void receive(Object message) {
        throw nothingBelow();
    }

    @Override
    void end() {
        throw nothingBelow();
    }

    @Override
    void event(Object event) {
        throw nothingBelow();
    }

    @Override
    void call(Action action) {
        throw nothingBelow();
    }

    private static AssertionError nothingBelow() {
        return new AssertionError("no node is below the wire");
    }
}
