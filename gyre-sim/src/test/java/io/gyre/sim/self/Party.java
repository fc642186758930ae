package io.gyre.sim.self;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Codec;
import io.gyre.channel.Decoder;
import io.gyre.channel.Handler;
import io.gyre.channel.Limits;
import io.gyre.channel.Pause;
import io.gyre.channel.Pipeline;
import io.gyre.channel.Timeout;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** One end of a connection, which does all that a channel allows, at random and from anywhere. */
final class Party {
    private static final Bytes POISON = Bytes.of("the encoder throws on this");
    private static final int MOST_ACTS = 200;

    /** What an encoder throws. */
    static final class Poison extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    final Script script;
    final Stream in;
    final Stream out;
    final boolean offloaded;
    final double restlessness;

    Channel<?> channel;
    Throwable cause;
    boolean inHandler;
    boolean closeCalled;
    boolean closed;
    boolean sawEnd;
    boolean outputEnded;
    int stagesRunning;
    int openStages;

    /** Whether it began to close before the end of input, and so has no claim to the rest. */
    boolean leftEarly;

    private final String name;
    private final List<Holder> filters = new ArrayList<>();
    private Predicate<Bytes> writer;
    private Reader<?> reader;
    private Pause pause;
    private boolean encodes;
    private boolean pausedByHandler;
    private boolean pausedByOwnPause;
    private int acts;

    Party(Script script, String name, Stream in, Stream out) {
        this.script = script;
        this.name = name;
        this.in = in;
        this.out = out;
        offloaded = script.chance(0.1);
        restlessness = script.random.nextDouble(0.3);
    }

    @SuppressWarnings("unchecked") // Only this class writes to the channel, through the typed reference that it keeps.
    Channel<Object> build(Pipeline<Buffer, Buffer> start) {
        Pipeline<Buffer, Buffer> pipeline = start;
        while (channel == null && script.chance(0.3)) {
            filters.add(new Holder(this));
            pipeline = pipeline.add(filters.getLast());
        }
        if (reader != null) {
            reader.replaced = true;
        }
        encodes = script.chance(0.6);
        if (encodes) {
            Channel<Bytes> typed =
                    pipeline.add(Codec.of(Cutter::new, Party::encode)).handle(newHandler());
            writer = typed::write;
            channel = typed;
        } else {
            Channel<Buffer> typed = pipeline.handle(newHandler());
            writer = bytes -> typed.write(new Buffer().write(bytes));
            channel = typed;
        }
        if (pause == null) {
            pause = channel.newPause();
            Moves.wander(script, channel);
            script.track("a close future", channel.closeFuture());
            if (script.chance(0.1)) {
                pause();
            }
        }
        return (Channel<Object>) channel;
    }

    private <O> Handler<Object, O> newHandler() {
        Reader<O> made = new Reader<>(this, !encodes);
        reader = made;
        return offloaded ? Channels.offload(made) : made;
    }

    private static void encode(Bytes message, Buffer to) {
        to.write(message);
        if (message.equals(POISON)) {
            throw new Poison();
        }
    }

    /** Cuts the stream anywhere, into frames that are copied or lent. */
    private final class Cutter implements Decoder<Object> {
        private final boolean lends = script.chance(0.5);

        @Override
        public Object decode(Buffer bytes, Limits limits) {
            boolean waits = bytes.size() < Reader.LAZY_BYTES && script.chance(0.2);
            return waits ? null : decodeLast(bytes, limits);
        }

        @Override
        public Object decodeLast(Buffer bytes, Limits limits) {
            if (bytes.isEmpty()) {
                return null;
            }
            int length = script.chance(0.3) ? bytes.size() : script.part(bytes.size());
            return lends ? bytes.lend(length) : bytes.readBytes(length);
        }
    }

    void act() {
        if (channel == null || script.isOver() || acts++ > MOST_ACTS) {
            return;
        }
        if (script.moves && script.chance(0.15)) {
            Moves.moveAnywhere(script, channel);
            return;
        }
        switch (script.random.nextInt(20)) {
            case 0, 1 -> script.track("a flush", onItsLoop(channel.flush()));
            case 2, 3 -> pause();
            case 4 -> resume();
            case 5, 6 -> edit();
            case 7 ->
                script.track(
                        "a wait to write", onItsLoop(channel.whenWritable()).addListener(_ -> write()));
            case 8 -> script.track("a timer", onItsLoop(channel.schedule(this::act, script.moment())));
            case 9 -> channel.fire("an event");
            case 10 -> channel.setTimeout(script.any(List.of(Timeout.values())), script.moment());
            case 11 -> sendFile();
            case 12 -> maybeEnd();
            default -> write();
        }
    }

    /** Checks that a future of the channel's has followed it. */
    private <T> LoopFuture<T> onItsLoop(LoopFuture<T> future) {
        return future.addListener(_ -> {
            EventLoop loop = channel.loop();
            check(loop.inEventLoop() || loop.isShutdown(), "a listener ran away from the channel's loop");
        });
    }

    void write() {
        for (int count = script.part(5); count > 0 && !script.isOver(); count--) {
            int length = Math.min(script.writeLength(), Stream.LONGEST - out.accepted);
            Bytes bytes = out.next(length);
            // Counted first, as a stage may write again from inside this write.
            out.accepted += length;
            boolean accepted = writer.test(bytes);
            log((accepted ? "writes " : "is refused ") + length);
            out.accepted -= accepted ? 0 : length;
            check(!(accepted && outputEnded), "a write was accepted after the output had ended");
            outputEnded |= !accepted;
        }
    }

    private void sendFile() {
        int length = Math.min(script.writeLength(), Stream.LONGEST - out.accepted);
        int offset = out.fileOffset();
        log("sends a file of " + length);
        out.next(length);
        out.accepted += length;
        LoopFuture<?> sent = script.track("a file", onItsLoop(channel.sendFile(Stream.FILE, offset, length)));
        if (sent.cause() != null) {
            out.accepted -= length;
            outputEnded = true;
        }
    }

    private void pause() {
        log("pauses");
        if (script.chance(0.5)) {
            pausedByHandler = true;
            channel.pause();
        } else {
            pausedByOwnPause = true;
            pause.pause();
        }
        script.soon(this::resume);
    }

    private void resume() {
        log("resumes");
        pausedByHandler = false;
        pausedByOwnPause = false;
        channel.resume();
        pause.resume();
    }

    /** A crash takes the threads of an offloaded handler with it, and so its last callbacks. */
    void crashed() {
        closed |= offloaded;
    }

    boolean isPaused() {
        return pausedByHandler || pausedByOwnPause;
    }

    private void edit() {
        if (!channel.loop().inEventLoop() || closed || !channel.isOpen()) {
            return;
        }
        try {
            switch (script.random.nextInt(3)) {
                case 0 -> insert();
                case 1 -> remove();
                default -> upgrade();
            }
        } catch (IllegalStateException e) {
            check(e.getMessage().contains("while a file passes"), e.toString());
        }
    }

    private void insert() {
        log("inserts a filter");
        Holder filter = new Holder(this);
        channel.bytePosition().insert(filter);
        filters.add(filter);
    }

    private void remove() {
        if (!filters.isEmpty()) {
            log("removes a filter");
            Holder filter = script.any(filters);
            channel.remove(filter);
            filters.remove(filter);
        }
    }

    private void upgrade() {
        if (!offloaded) {
            log("upgrades");
            Predicate<Bytes> old = writer;
            channel.upgrade(this::build);
            check(!old.test(Bytes.of("stale")), "the old reference took a write after an upgrade");
        }
    }

    private void maybeEnd() {
        if (!script.chance(script.impatience)) {
            return;
        }
        switch (script.random.nextInt(script.rough ? 4 : 2)) {
            case 0 -> endOutput();
            case 1 -> close();
            case 2 -> poison();
            default -> {
                log("aborts");
                closeCalled = true;
                channel.abort();
            }
        }
    }

    private void poison() {
        int position = out.accepted;
        if (encodes && !outputEnded) {
            log("writes what cannot be encoded");
            out.poisonedAt = Math.min(out.poisonedAt, position);
            var _ = writer.test(POISON);
        }
    }

    void endOutput() {
        log("ends its output");
        outputEnded = true;
        script.track("an end of output", channel.shutdownOutput());
    }

    void close() {
        log("closes");
        stoppedReading();
        closeCalled = true;
        outputEnded = true;
        script.track("a close", channel.close());
    }

    void stoppedReading() {
        leftEarly |= !sawEnd;
    }

    void log(String text) {
        script.simulation.log(name + " " + text);
    }

    void check(boolean holds, String otherwise) {
        if (!holds) {
            script.fail(new AssertionError(name + ": " + otherwise));
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
