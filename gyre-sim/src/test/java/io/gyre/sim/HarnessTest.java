package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Pipeline;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import java.io.EOFException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HarnessTest {
    private static Harness.OfBytes<String> echo() {
        return Harness.ofBytes(pipeline -> pipeline.add(Codecs.lines()).handle(Channel::write));
    }

    @Test
    void bytesGoInAsTheyAreFedAndComeOutOnce() {
        try (var harness = echo()) {
            harness.feed("one\r\ntw");
            assertThat(harness.output()).isEqualTo(Bytes.of("one\n"));
            assertThat(harness.output()).isEqualTo(Bytes.EMPTY);
            harness.feed("o");
            harness.channel().write("unprompted");
            assertThat(harness.isClosed()).isFalse();
            harness.endInput();
            assertThat(harness.output()).isEqualTo(Bytes.of("unprompted\ntwo\n"));
            assertThat(harness.isOutputEnded()).isTrue();
            assertThat(harness.isClosed()).isTrue();
            assertThat(harness.closeCause()).isNull();
        }
    }

    @Test
    void unreadBytesAreOfferedAgainOnRequestEvenAfterTheEndOfInput() {
        AtomicBoolean ready = new AtomicBoolean();
        try (var harness = Harness.ofBytes(pipeline -> pipeline.handle(new Handler<Buffer, Buffer>() {
            @Override
            public void onMessage(Channel<Buffer> channel, Buffer in) {
                if (ready.get()) {
                    channel.write(in);
                }
            }

            @Override
            public void onEndOfInput(Channel<Buffer> channel) {}
        }))) {
            harness.feed("kept");
            harness.endInput();
            ready.set(true);
            assertThat(harness.output()).isEqualTo(Bytes.EMPTY);
            harness.channel().retryInput();
            assertThat(harness.output()).isEqualTo(Bytes.of("kept"));
        }
    }

    @Test
    void theTimeOfDayFollowsTheSimulatedClock() {
        try (var harness = echo()) {
            harness.advance(Duration.ofMillis(1234));
            assertThat(harness.channel().loop().currentTimeMillis()).isEqualTo(1234);
        }
    }

    @Test
    void messagesNeedNoCodecAndWaitThroughAPause() {
        try (var harness = Harness.ofMessages((Pipeline<String, Integer> pipeline) ->
                pipeline.handle((channel, word) -> channel.write(word.length())))) {
            harness.feed("four");
            harness.channel().pause();
            harness.feed("seven..");
            assertThat(harness.output()).containsExactly(4);
            harness.channel().resume();
            assertThat(harness.output()).containsExactly(7);
            harness.endInput();
            assertThat(harness.isClosed()).isTrue();
        }
    }

    @Test
    void theClockMovesOnlyWhenAskedAndExactly() {
        try (var harness = echo()) {
            harness.channel().setTimeout(Timeout.READ, Duration.ofDays(30));
            harness.advance(Duration.ofDays(30).minusNanos(1));
            assertThat(harness.isClosed()).isFalse();
            harness.advance(Duration.ofNanos(1));
            assertThat(harness.closeCause()).isInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void aStalledPeerMakesWritesQueue() {
        try (var harness = echo()) {
            harness.setStalled(true);
            harness.channel().write("x".repeat(999_999));
            assertThat(harness.channel().isWritable()).isFalse();
            harness.setStalled(false);
            assertThat(harness.output().size()).isEqualTo(1_000_000);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCloseWaitsForNeitherTheClockNorThePeer(boolean stalled) {
        try (var harness =
                Harness.ofBytes(pipeline -> pipeline.add(Codecs.lines()).handle((channel, _) -> {
                    channel.write("x".repeat(stalled ? 400_000 : 3));
                    channel.close();
                }))) {
            harness.setStalled(stalled);
            harness.feed("quit\n");
            assertThat(harness.isClosed()).isTrue();
            assertThat(harness.closeCause()).isNull();
            harness.setStalled(false);
            assertThat(harness.output().size()).isEqualTo(stalled ? 400_001 : 4);
        }
    }

    @Test
    void badInputAndAResetShowAsTheCause() {
        try (var harness = Harness.ofBytes(
                pipeline -> pipeline.add(Codecs.lengthPrefixed(1)).handle(Channel::write))) {
            harness.feed(Bytes.copyOf(new byte[] {5, 1}));
            harness.endInput();
            assertThat(harness.closeCause()).isInstanceOf(EOFException.class);
        }
        try (var harness = echo()) {
            harness.reset();
            assertThat(harness.closeCause()).hasMessageContaining("Connection reset");
        }
    }

    @Test
    void anInitializerThatThrowsIsReported() {
        assertThatIllegalStateException()
                .isThrownBy(() -> Harness.ofBytes(_ -> {
                    throw new EOFException("no pipeline");
                }))
                .withCauseInstanceOf(EOFException.class);
    }
}
