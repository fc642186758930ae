package io.gyre.channel;

import io.gyre.buffer.Buffer;

/** The socket's end of a pipeline. Input starts at the node above it, so it only ever takes output. */
final class Wire extends Node {
    Wire(Connection connection) {
        super(connection);
        streamed = true;
    }

    @Override
    Buffer sink() {
        return connection.queue.sink;
    }

    @Override
    void write(Object message) {
        connection.queue.add((Buffer) message);
    }

    @Override
    void signal(Signal signal) {
        connection.queue.signal(signal);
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
