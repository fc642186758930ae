package io.gyre.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.gyre.buffer.Bytes;
import io.gyre.channel.LimitExceededException;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BodyTest {
    @AutoClose
    private final EventLoopGroup group = EventLoopGroup.of(1);

    private final EventLoop loop = group.next();
    private final BodyWriter writer = Body.writer(loop);

    private static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(1).nextBytes(bytes);
        return bytes;
    }

    @Test
    void bytesCanBeReadAgainAndAgain() throws Exception {
        Body body = Body.of("abc");
        for (int i = 0; i < 2; i++) {
            assertThat(loop.submit(() -> body.readAll()).sync().sync()).isEqualTo(Bytes.of("abc"));
            assertThat(body.asInputStream()).hasContent("abc");
        }
        assertThatIllegalStateException().isThrownBy(body::readAll).withMessageContaining("asInputStream");
    }

    @Test
    void aFileRegionIsReadInPieces(@TempDir Path directory) throws Exception {
        byte[] content = noise(700_000);
        Path file = Files.write(directory.resolve("noise"), content);
        Body region = Body.file(file, 5, 600_000);
        byte[] expected = Arrays.copyOfRange(content, 5, 600_005);
        assertThat(region.asInputStream().readAllBytes()).isEqualTo(expected);
        assertThat(loop.submit(() -> region.readAll()).sync().sync()).isEqualTo(Bytes.copyOf(expected));
        assertThatIOException()
                .isThrownBy(() -> Body.file(file, 699_999, 2).asInputStream().readAllBytes())
                .isInstanceOf(EOFException.class);
        assertThatIOException().isThrownBy(() -> Body.file(directory)).withMessageContaining("not a regular file");
    }

    @Test
    void aStreamHasOneConsumerAndOneReadAtATime() {
        BodyReader reader = writer.body().reader();
        assertThatIllegalStateException().isThrownBy(writer.body()::readAll);
        assertThat(reader.read().isDone()).isFalse();
        assertThatIllegalStateException().isThrownBy(reader::read);
    }

    @Test
    void aCancelledReadLosesNothing() throws Exception {
        BodyReader reader = writer.body().reader();
        reader.read().cancel(false);
        writer.write("a");
        writer.end(Headers.of("Sum", "1"));
        assertThat(reader.read().sync()).isEqualTo(Bytes.of("a"));
        assertThat(writer.whenConsumed().isDone()).isFalse();
        assertThat(reader.read().sync()).isNull();
        assertThat(reader.read().sync()).isNull();
        assertThat(writer.whenConsumed().isSuccess()).isTrue();
        assertThat(writer.body().trailers().get("Sum")).isEqualTo("1");
    }

    @Test
    void aFailureComesBehindWhatWasWritten() throws Exception {
        var cause = new IOException("broken");
        writer.write("a");
        writer.fail(cause);
        writer.end();
        BodyReader reader = writer.body().reader();
        assertThat(reader.read().sync()).isEqualTo(Bytes.of("a"));
        assertThat(reader.read().cause()).isSameAs(cause);
    }

    @Test
    void tinyPiecesHoldAWriterBackToo() {
        int written = 0;
        for (; writer.isWritable(); written++) {
            writer.write("a");
        }
        assertThat(written).isLessThan(2000);
        LoopFuture<?> writable = writer.whenWritable();
        assertThat(writable.isDone()).isFalse();
        writer.body().discard();
        assertThat(writable.cause()).hasMessageContaining("discarded");
        assertThat(writer.write("a")).isFalse();
    }

    @Test
    void aWriterThatNeverWaitsIsStopped() {
        Bytes megabyte = Bytes.copyOf(new byte[1 << 20]);
        int accepted = 0;
        while (accepted < 100 && writer.write(megabyte)) {
            accepted++;
        }
        assertThat(accepted).isEqualTo(64);
        assertThat(writer.whenConsumed().cause()).isInstanceOf(LimitExceededException.class);
    }

    @Test
    void aDeclaredLengthIsKept() {
        BodyWriter tooLong = Body.writer(loop, 1);
        assertThatIllegalStateException().isThrownBy(() -> tooLong.write("ab"));
        assertThat(tooLong.body().readAll().cause()).hasMessageContaining("length of 1");
        BodyWriter tooShort = Body.writer(loop, 1);
        assertThatIllegalStateException().isThrownBy(tooShort::end);
        assertThat(tooShort.body().readAll().cause()).hasMessageContaining("ended after 0");
    }

    @Test
    void aLimitThatIsPassedTellsTheProducer() {
        LoopFuture<Bytes> whole = writer.body().readAll(1);
        writer.write("ab");
        assertThatIOException().isThrownBy(whole::sync).withMessageContaining("maxBytes = 1");
        assertThatIOException().isThrownBy(writer.whenConsumed()::sync).withMessageContaining("maxBytes = 1");
    }

    @Test
    void blockingCodeOnBothSidesLosesNoByte() throws Exception {
        byte[] content = noise(3_000_000);
        LoopFuture<?> producing = loop.blocking(() -> {
            OutputStream out = writer.asOutputStream();
            for (int at = 0; at < content.length; at += 10_000) {
                out.write(content, at, 10_000);
            }
            writer.end();
            return null;
        });
        assertThat(writer.body().asInputStream().readAllBytes()).isEqualTo(content);
        producing.sync();
    }
}
