package io.gyre.sim;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.Codec;
import io.gyre.channel.Handler;
import io.gyre.channel.Limits;
import io.gyre.channel.Pipeline;
import io.gyre.channel.StageContext;
import io.gyre.channel.Timeout;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.StandardSocketOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A pipeline that obeys one-letter commands, and passes a {@link Tripwire} at the start of every callback. */
final class Victim implements Handler<Character, String> {
    /** Every command but those that end the connection: see {@link #onMessage}. */
    static final String COMMANDS = "ebpvfoirfubt";

    static final String FILE_LINE = "from a file\n";

    private static final Duration MOMENT = Duration.ofMillis(10);
    private static final String BIG_LINE = "x".repeat(6000);

    final List<LoopFuture<?>> futures = new ArrayList<>();

    /** The cause that each {@code onClose} of the handler was given. */
    final List<Throwable> closes = new ArrayList<>();

    /** Null unless the pipeline was built. */
    Channel<String> channel;

    /** The stages that have had {@code onOpen} and no last callback. */
    int openStages;

    private final Tripwire wire;
    private final Path file;
    private final List<Filter> filters = new ArrayList<>();

    Victim(Tripwire wire, Path file) {
        this.wire = wire;
        this.file = file;
    }

    Channel<String> build(Pipeline<Buffer, Buffer> pipeline) {
        buildProtocol(pipeline.add(newFilter()));
        channel.setLimits(Limits.DEFAULT.withWaterMarks(500, 1000));
        track(channel.closeFuture());
        return channel;
    }

    private Channel<String> buildProtocol(Pipeline<Buffer, Buffer> pipeline) {
        wire.pass("initializer");
        channel = pipeline.add(Codec.<Character, String>of(() -> this::decode, this::encode))
                .handle(this);
        return channel;
    }

    private Filter newFilter() {
        filters.add(new Filter());
        return filters.getLast();
    }

    private Character decode(Buffer bytes, Limits limits) throws ProtocolException {
        wire.pass("decoder");
        if (bytes.isEmpty()) {
            return null;
        }
        char command = (char) bytes.readByte();
        if (command == '?') {
            throw new ProtocolException("no such command");
        }
        return command;
    }

    private void encode(String line, Buffer to) {
        to.write(Bytes.of(line));
        wire.pass("encoder");
        to.writeByte('\n');
    }

    private void track(LoopFuture<?> future) {
        futures.add(future.addListener(_ -> wire.pass("listener")));
    }

    @Override
    public void onMessage(Channel<String> from, Character command) throws IOException {
        wire.pass("onMessage");
        switch (command) {
            case 'e' -> track(channel.writeAndFlush("echo"));
            case 'b' -> {
                channel.write(BIG_LINE);
                track(channel.flush());
                track(channel.whenWritable());
            }
            case 'p' -> {
                channel.pause();
                track(channel.schedule(this::resume, MOMENT));
            }
            case 'v' -> {
                // Nothing hurries this write, so it leaves with the turn's batch.
                channel.write("event");
                channel.fire("an event");
            }
            case 'f' -> track(channel.sendFile(file, 0, FILE_LINE.length()));
            case 'o' ->
                channel.setOption(
                        StandardSocketOptions.TCP_NODELAY, !channel.getOption(StandardSocketOptions.TCP_NODELAY));
            case 'i' -> channel.bytePosition().insert(newFilter());
            case 'r' -> {
                while (!filters.isEmpty()) {
                    channel.remove(filters.removeLast());
                }
            }
            case 'u' -> channel.upgrade(this::buildProtocol);
            case 't' -> {
                channel.bytePosition().insert(newFilter());
                channel.setTimeout(Timeout.IDLE, MOMENT);
            }
            case 's' -> track(channel.shutdownOutput());
            case 'c' -> {
                channel.write(BIG_LINE);
                track(channel.close());
            }
            default -> throw new AssertionError(command);
        }
    }

    private void resume() {
        wire.pass("timer");
        channel.resume();
    }

    @Override
    public void onOpen(Channel<String> opened) {
        wire.pass("onOpen");
    }

    @Override
    public void onWritable(Channel<String> writable) {
        wire.pass("onWritable");
    }

    @Override
    public void onEvent(Channel<String> from, Object event) {
        wire.pass("onEvent");
    }

    @Override
    public void onTimeout(Channel<String> from, Timeout timeout) {
        wire.pass("onTimeout");
        channel.setTimeout(timeout, Duration.ZERO);
    }

    @Override
    public void onEndOfInput(Channel<String> from) {
        wire.pass("onEndOfInput");
        channel.close();
    }

    @Override
    public void onError(Channel<String> from, Throwable error) throws Exception {
        wire.pass("onError");
        Handler.super.onError(from, error);
    }

    @Override
    public void onShutdown(Channel<String> from) {
        wire.pass("onShutdown");
    }

    @Override
    public void onDiscard(Channel<String> from, String line, Throwable cause) {
        wire.pass("onDiscard");
    }

    @Override
    public void onRemove(Channel<String> from) {
        wire.pass("onRemove");
    }

    @Override
    public void onClose(Channel<String> from, Throwable cause) {
        closes.add(cause);
        wire.pass("onClose");
    }

    /** It holds writes in pooled memory until the flush, and puts a close off. */
    private final class Filter implements ByteFilter {
        private Buffer held;

        @Override
        public void onOpen(StageContext<Buffer, Buffer> context) {
            openStages++;
            held = context.newBuffer();
            wire.pass("stage onOpen");
        }

        @Override
        public void onMessage(StageContext<Buffer, Buffer> context, Buffer bytes) {
            wire.pass("stage onMessage");
            context.deliver(bytes);
        }

        @Override
        public void onWrite(StageContext<Buffer, Buffer> context, Buffer bytes) {
            context.hold(bytes.size());
            held.write(bytes);
            wire.pass("stage onWrite");
        }

        @Override
        public void onFlush(StageContext<Buffer, Buffer> context) {
            wire.pass("stage onFlush");
            writeHeld(context);
        }

        private void writeHeld(StageContext<Buffer, Buffer> context) {
            int size = held.size();
            if (size > 0) {
                context.write(held);
                context.release(size);
            }
        }

        @Override
        public void onEvent(StageContext<Buffer, Buffer> context, Object event) {
            wire.pass("stage onEvent");
            context.fire(event);
        }

        @Override
        public void onEndOfInput(StageContext<Buffer, Buffer> context) {
            wire.pass("stage onEndOfInput");
            context.endInput();
        }

        @Override
        public void onShutdownOutput(StageContext<Buffer, Buffer> context) {
            wire.pass("stage onShutdownOutput");
            context.shutdownOutput();
        }

        @Override
        public void onCloseRequest(StageContext<Buffer, Buffer> context) {
            wire.pass("stage onCloseRequest");
            Runnable close = () -> {
                wire.pass("stage timer");
                context.close();
            };
            track(context.schedule(close, MOMENT));
        }

        @Override
        public void onShutdown(StageContext<Buffer, Buffer> context) {
            wire.pass("stage onShutdown");
        }

        @Override
        public void onRemove(StageContext<Buffer, Buffer> context) {
            openStages--;
            wire.pass("stage onRemove");
            writeHeld(context);
        }

        @Override
        public void onClose(StageContext<Buffer, Buffer> context, Throwable cause) {
            openStages--;
            wire.pass("stage onClose");
        }
    }
}
