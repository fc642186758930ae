package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Limits;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rare orders of events on a channel, each in its smallest form. */
class ChannelCornersTest {
    /** Reads nothing, and stays open after the end of input. */
    private static final class Onlooker implements Handler<Buffer, Buffer> {
        final List<String> calls = new ArrayList<>();

        @Override
        public void onMessage(Channel<Buffer> channel, Buffer bytes) {
            calls.add(bytes.size() + " bytes");
        }

        @Override
        public void onOpen(Channel<Buffer> channel) {
            calls.add("open");
        }

        @Override
        public void onEvent(Channel<Buffer> channel, Object event) {
            calls.add(event.toString());
        }

        @Override
        public void onEndOfInput(Channel<Buffer> channel) {
            calls.add("end");
        }
    }

    @Test
    void aTimeoutOfAFewNanosecondsLetsTheClockReachIt() {
        for (boolean closing : List.of(false, true)) {
            try (var harness = Harness.ofBytes(pipeline -> pipeline.handle(new Onlooker()))) {
                Duration moment = Duration.ofNanos(5);
                harness.setStalled(true);
                harness.channel().setLimits(Limits.DEFAULT.withCloseTimeout(moment));
                harness.channel().write(new Buffer().write(new byte[2 << 20]));
                if (closing) {
                    var _ = harness.channel().close();
                } else {
                    harness.channel().setTimeout(Timeout.WRITE, moment);
                }
                harness.advance(Duration.ofSeconds(1));
                assertThat(harness.closeCause()).isInstanceOf(SocketTimeoutException.class);
            }
        }
    }

    @Test
    void aFilterInsertedAfterTheEndOfInputDoesNotOfferUnreadBytesAgain() {
        Onlooker handler = new Onlooker();
        try (var harness = Harness.ofBytes(pipeline -> pipeline.handle(handler))) {
            harness.feed("left");
            harness.endInput();
            Channel<Buffer> channel = harness.channel();
            channel.loop().execute(() -> channel.bytePosition().insert(new ByteFilter() {}));
            assertThat(harness.isClosed()).isFalse();
            assertThat(handler.calls).containsExactly("open", "4 bytes", "end");
        }
    }

    @Test
    void aHandlerInstalledFromOnOpenIsOpenedBeforeItHearsOfAnEvent() {
        Onlooker second = new Onlooker();
        Handler<Buffer, Buffer> first = new Handler<>() {
            @Override
            public void onOpen(Channel<Buffer> channel) {
                channel.fire("event");
                channel.upgrade(pipeline -> pipeline.handle(second));
            }

            @Override
            public void onMessage(Channel<Buffer> channel, Buffer bytes) {}
        };
        try (var _ = Harness.ofBytes(pipeline -> pipeline.handle(first))) {
            assertThat(second.calls).containsExactly("open", "event");
        }
    }

    @SimulationTest(seeds = 3)
    void aCloseBehindAFileInAFilterKeepsReadingSoThatAPeerUnderBackPressureTakesItAll(
            Simulation simulation, @TempDir Path directory) throws Exception {
        simulation.faults().socketBuffers(64 * 1024);
        Path file = Files.writeString(directory.resolve("lines"), ("x".repeat(9999) + "\n").repeat(200));
        Lines server = new Lines();
        Lines.serve(simulation.host("db").group(), (channel, line) -> {
            server.onMessage(channel, line);
            channel.write(line);
        });
        Channel<String> channel = new Bootstrap()
                .group(simulation.host("app").group())
                .pipeline(pipeline ->
                        pipeline.add(new ByteFilter() {}).add(Codecs.lines()).handle(new Lines()))
                .connect("db", Lines.PORT)
                .sync();
        channel.sendFile(file, 0, Files.size(file));
        channel.close().sync();
        server.await(simulation, 200);
    }
}
