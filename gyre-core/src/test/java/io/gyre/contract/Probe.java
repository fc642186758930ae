package io.gyre.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Timeout;
import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;

/**
 * One connection's handler, which traces what it sees: messages, events, timeouts and errors as they are, a Buffer as
 * the {@link Bytes} that it held, and the rest as {@link Life}. A callback off the loop, inside another, before open
 * or after close is traced as an {@link AssertionError}, which no test expects.
 */
public final class Probe<I, O> implements Handler<I, O> {
    /** The callbacks that carry nothing. An orderly close is {@code CLOSED}, and any other a {@link Failed}. */
    public enum Life {
        END,
        SHUTDOWN,
        CLOSED
    }

    /** A close with a cause. */
    public record Failed(Throwable cause) {}

    /** What a test adds to a callback. */
    public interface Step<O> {
        void run(Channel<O> channel) throws Exception;
    }

    private final Trace trace;
    private final Promise<Channel<O>> opened;
    private Handler<I, O> onMessage = (_, _) -> {};
    private Handler<Throwable, O> onError = Handler.super::onError;
    private Handler<Timeout, O> onTimeout = Handler.super::onTimeout;
    private Step<O> onOpen = _ -> {};
    private Step<O> onEnd = Handler.super::onEndOfInput;
    private Step<O> onWritable = _ -> {};
    private Step<O> onShutdown = _ -> {};
    private boolean open;
    private boolean inside;

    /** The loop times the waits, and need not be the channel's. */
    public Probe(EventLoop loop) {
        trace = new Trace(loop);
        opened = loop.newPromise();
    }

    /** Adds a step to each message. It runs first, so only what it leaves of a Buffer is traced. */
    public Probe<I, O> whenMessage(Handler<I, O> step) {
        onMessage = step;
        return this;
    }

    public Probe<I, O> whenOpen(Step<O> step) {
        onOpen = step;
        return this;
    }

    /** Replaces the close at the end of input. */
    public Probe<I, O> whenInputEnds(Step<O> step) {
        onEnd = step;
        return this;
    }

    public Probe<I, O> whenWritable(Step<O> step) {
        onWritable = step;
        return this;
    }

    public Probe<I, O> whenShutdown(Step<O> step) {
        onShutdown = step;
        return this;
    }

    /** Replaces the log entry and close after an error. */
    public Probe<I, O> whenError(Handler<Throwable, O> step) {
        onError = step;
        return this;
    }

    /** Replaces the close after a timeout. */
    public Probe<I, O> whenTimeout(Handler<Timeout, O> step) {
        onTimeout = step;
        return this;
    }

    /** Waits until the channel has opened. */
    public Channel<O> channel() throws IOException, InterruptedException {
        return opened.orTimeout(Rig.PATIENCE).sync();
    }

    public Trace trace() {
        return trace;
    }

    public void expect(Object... entries) throws IOException, InterruptedException {
        trace.expect(entries);
    }

    /** Expects a close with a cause of this type, and returns the cause. */
    public <T extends Throwable> T expectFailure(Class<T> type) throws IOException, InterruptedException {
        return assertInstanceOf(
                type, assertInstanceOf(Failed.class, trace.next()).cause());
    }

    /** Expects an error of this type and then a close because of it, and returns the error. */
    public <T extends Throwable> T expectError(Class<T> type) throws IOException, InterruptedException {
        T error = assertInstanceOf(type, trace.next());
        assertEquals(error, expectFailure(type));
        return error;
    }

    /** Expects raw messages that join up to these bytes. */
    public void expectBytes(Bytes expected) throws IOException, InterruptedException {
        var joined = new ByteArrayOutputStream();
        while (joined.size() < expected.size()) {
            assertInstanceOf(Bytes.class, trace.next()).writeTo(joined);
        }
        assertEquals(expected, Bytes.copyOf(joined.toByteArray()));
    }

    @Override
    public void onOpen(Channel<O> channel) throws Exception {
        if (open || opened.isDone()) {
            trace.add(new AssertionError("opened twice"));
        }
        open = true;
        try {
            run(channel, onOpen);
        } finally {
            opened.succeed(channel);
        }
    }

    @Override
    public void onMessage(Channel<O> channel, I message) throws Exception {
        run(channel, _ -> {
            onMessage.onMessage(channel, message);
            if (!(message instanceof Buffer bytes)) {
                trace.add(message);
            } else if (!bytes.isEmpty()) {
                trace.add(bytes.readBytes());
            }
        });
    }

    @Override
    public void onEndOfInput(Channel<O> channel) throws Exception {
        run(channel, Life.END, onEnd);
    }

    @Override
    public void onWritable(Channel<O> channel) throws Exception {
        run(channel, onWritable);
    }

    @Override
    public void onEvent(Channel<O> channel, Object event) throws Exception {
        run(channel, event, _ -> {});
    }

    @Override
    public void onTimeout(Channel<O> channel, Timeout timeout) throws Exception {
        run(channel, timeout, _ -> onTimeout.onMessage(channel, timeout));
    }

    @Override
    public void onError(Channel<O> channel, Throwable error) throws Exception {
        run(channel, error, _ -> onError.onMessage(channel, error));
    }

    @Override
    public void onShutdown(Channel<O> channel) throws Exception {
        run(channel, Life.SHUTDOWN, onShutdown);
    }

    @Override
    public void onClose(Channel<O> channel, Throwable cause) throws Exception {
        run(channel, cause == null ? Life.CLOSED : new Failed(cause), _ -> {});
        open = false;
    }

    private void run(Channel<O> channel, Object entry, Step<O> step) throws Exception {
        run(channel, _ -> {
            trace.add(entry);
            step.run(channel);
        });
    }

    private void run(Channel<O> channel, Step<O> step) throws Exception {
        if (inside || !open || !channel.loop().inEventLoop()) {
            trace.add(new AssertionError("[nested, open, on the loop] = "
                    + List.of(inside, open, channel.loop().inEventLoop())));
        }
        inside = true;
        try {
            step.run(channel);
        } finally {
            inside = false;
        }
    }
}
