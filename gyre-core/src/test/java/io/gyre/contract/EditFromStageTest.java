package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.Pipeline;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import io.gyre.contract.Wire.Remote;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** An edit has an exact place in both streams, whichever callback makes it and whatever the stages have gathered. */
class EditFromStageTest {
    /** Capitalises the output. */
    private static final class Upper implements ByteFilter {
        @Override
        public void onWrite(StageContext<Buffer, Buffer> context, Buffer out) {
            String text = out.readString(out.size(), UTF_8);
            context.write(new Buffer().write(text.toUpperCase(Locale.ROOT).getBytes(UTF_8)));
        }
    }

    private enum Callback {
        HANDLER,
        MESSAGE,
        WRITE,
        FLUSH,
        EVENT,
        TASK,
        TIMER,
        END_OF_INPUT
    }

    private enum Gatherer {
        NONE,
        BELOW,
        ITSELF,
        ABOVE
    }

    private enum Edit {
        INSERT("before\nAFTER\n"),
        REMOVE("BEFORE\nafter\n"),
        INSERT_AND_REMOVE("before\nWITHIN\nafter\n"),
        REPLACE("BEFORE\nwithin\nAFTER\n"),
        UPGRADE("before\nafter\r\n");

        private final String output;

        Edit(String output) {
            this.output = output;
        }

        boolean writesWithin() {
            return this == INSERT_AND_REMOVE || this == REPLACE;
        }

        /** Makes the edit, writes behind it, and closes. */
        void make(Channel<String> channel, Upper upper) {
            Channel<String> current = channel;
            switch (this) {
                case INSERT -> channel.bytePosition().insert(upper);
                case REMOVE -> channel.remove(upper);
                case INSERT_AND_REMOVE -> {
                    channel.bytePosition().insert(upper);
                    channel.write("within");
                    channel.remove(upper);
                }
                case REPLACE -> {
                    channel.remove(upper);
                    channel.write("within");
                    channel.bytePosition().insert(new Upper());
                }
                case UPGRADE ->
                    current =
                            channel.upgrade(p -> p.add(Codecs.crlfLines(UTF_8)).handle((_, _) -> {}));
            }
            current.write("after");
            var _ = current.close();
        }
    }

    /** Runs an edit once, in one kind of callback, when the line "before" has been written. */
    private static final class Editor extends Gathering<String, String> {
        private final Callback when;
        private final boolean gathers;
        private Runnable edit;

        Editor(Callback when, boolean gathers) {
            this.when = when;
            this.gathers = gathers;
        }

        void reach(Callback callback) {
            Runnable once = edit;
            if (callback == when && once != null) {
                edit = null;
                once.run();
            }
        }

        @Override
        public void onMessage(StageContext<String, String> context, String line) {
            if (line.equals("before")) {
                context.deliver(line);
                return;
            }
            reach(Callback.MESSAGE);
            switch (when) {
                case EVENT -> context.channel().fire(line);
                case TASK -> context.execute(() -> reach(Callback.TASK));
                case TIMER -> context.schedule(() -> reach(Callback.TIMER), Duration.ofNanos(1));
                default -> {}
            }
        }

        @Override
        public void onEvent(StageContext<String, String> context, Object event) {
            reach(Callback.EVENT);
        }

        @Override
        public void onEndOfInput(StageContext<String, String> context) {
            reach(Callback.END_OF_INPUT);
        }

        @Override
        public void onWrite(StageContext<String, String> context, String line) {
            super.onWrite(context, line);
            if (!gathers || when == Callback.WRITE) {
                super.onFlush(context);
            }
            reach(Callback.WRITE);
        }

        @Override
        public void onFlush(StageContext<String, String> context) {
            super.onFlush(context);
            reach(Callback.FLUSH);
        }
    }

    @OnEachTransport
    void whatWasWrittenBeforeTakesTheOldWayAndWhatFollowsTheNew(Rig rig) throws Exception {
        List<String> wrong = new ArrayList<>();
        for (Callback callback : Callback.values()) {
            for (Gatherer gatherer : Gatherer.values()) {
                for (Edit edit : Edit.values()) {
                    // An edit in these callbacks comes right behind the write that caused it, and so ahead of a write
                    // that the callback makes on the channel, which has to wait its turn.
                    if ((callback == Callback.WRITE || callback == Callback.FLUSH) && edit.writesWithin()) {
                        continue;
                    }
                    // A handshake for every combination would take seconds.
                    boolean secure = gatherer == Gatherer.BELOW && edit == Edit.INSERT;
                    String output = run(rig, secure ? Wire.TLS : Wire.PLAIN, callback, gatherer, edit);
                    if (!output.equals(edit.output)) {
                        wrong.add(List.of(callback, gatherer, edit, output).toString());
                    }
                }
            }
        }
        assertThat(wrong).isEmpty();
        assertThat(rig.logged()).isEmpty();
    }

    private static String run(Rig rig, Wire wire, Callback callback, Gatherer gatherer, Edit edit) throws Exception {
        var upper = new Upper();
        var editor = new Editor(callback, gatherer == Gatherer.ITSELF);
        Remote peer = wire.open(rig, bytes -> {
            Pipeline<String, String> p =
                    (edit.output.startsWith("BEFORE") ? bytes.add(upper) : bytes).add(Codecs.lines());
            p = gatherer == Gatherer.BELOW ? p.add(new Gathering<String, String>()) : p;
            p = p.add(editor);
            p = gatherer == Gatherer.ABOVE ? p.add(new Gathering<String, String>()) : p;
            return p.handle((channel, line) -> {
                editor.edit = () -> edit.make(channel, upper);
                channel.write(line);
                editor.reach(Callback.HANDLER);
            });
        });
        peer.send("before\nedit\n");
        if (callback == Callback.END_OF_INPUT) {
            peer.endOutput();
        }
        try (var _ = peer.tcp()) {
            return new String(peer.in().readAllBytes(), UTF_8);
        }
    }

    /** Takes one byte, and then makes an edit with the rest unread. */
    private record Preamble(Consumer<Channel<?>> edit) implements ByteFilter {
        @Override
        public void onMessage(StageContext<Buffer, Buffer> context, Buffer in) {
            in.skip(1);
            edit.accept(context.channel());
        }
    }

    @OnEachTransport
    void unreadInputSurvivesTwoRemovalsInOneCallback(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            var self = new AtomicReference<Preamble>();
            var next = new Upper();
            self.set(new Preamble(channel -> {
                channel.remove(self.get());
                channel.remove(next);
            }));
            Remote peer = wire.open(
                    rig, p -> p.add(self.get()).add(next).add(Codecs.lines()).handle(Channel::write));
            peer.send("!first\n");
            peer.send("second\n");
            peer.expect("first\nsecond\n");
        }
    }

    @OnEachTransport
    void unreadInputSurvivesAnUpgradeWhoseFirstFilterLeavesAtOnce(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            Remote peer = wire.open(
                    rig,
                    p -> p.add(Codecs.lines()).handle((channel, _) -> {
                        var filter = new Upper();
                        channel.<String>upgrade(
                                        q -> q.add(filter).add(Codecs.lines()).handle(Channel::write))
                                .remove(filter);
                    }));
            peer.send("upgrade\nfirst\n");
            peer.send("second\n");
            peer.expect("first\nsecond\n");
        }
    }

    /** Uses all that a stage can have: a pooled buffer, a timer, and a demand for input. */
    private static final class Greedy implements ByteFilter {
        @Override
        public void onOpen(StageContext<Buffer, Buffer> context) {
            context.newBuffer().writeByte(1);
            context.demandInput(true);
            var _ = context.schedule(() -> {}, Duration.ofHours(1));
        }
    }

    @OnEachTransport
    void filtersThatHaveLeftAreNotKept(Rig rig) throws Exception {
        // Were each edit to look through those before it, this many would outlast the test's patience.
        int edits = 100_000;
        var first = new AtomicReference<WeakReference<Object>>();
        var probe = new Probe<String, String>(rig.loop()).whenMessage((channel, line) -> {
            for (int i = 0; i < edits; i++) {
                var filter = new Greedy();
                first.compareAndSet(null, new WeakReference<>(filter));
                channel.bytePosition().insert(filter);
                channel.remove(filter);
            }
            // Nothing may keep it even until this callback returns, or the memory would grow with the edits.
            System.gc();
            channel.write(first.get().refersTo(null) ? "collected" : "kept");
        });
        Remote peer = Wire.PLAIN.open(rig, p -> p.add(Codecs.lines()).handle(probe));
        peer.send("go\nhalf");
        peer.expect("collected\n");
        assertThat(Rig.pooledBytes(rig.loop())).isLessThanOrEqualTo(512);
        await(probe.channel().writeAndFlush("still here"));
        peer.expect("still here\n");
    }
}
