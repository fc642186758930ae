package io.gyre.examples.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.http.Body;
import io.gyre.http.BodyReader;
import io.gyre.http.BodyWriter;
import io.gyre.http.Headers;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.random.RandomGenerator;

/**
 * A body whose every byte depends on its key and its place, so that a reader can tell one that was lost, repeated or meant
 * for another request.
 *
 * @param breaks whether its writer fails in place of ending it
 */
record Payload(int key, int size, Form form, boolean breaks) {
    enum Form {
        BYTES,
        SIZED_STREAM,
        CHUNKED_STREAM
    }

    static final Payload NONE = new Payload(0, 0, Form.BYTES, false);

    private static final int KEY_STRIDE = 1009;
    private static final Bytes NOISE = noise();

    private static Bytes noise() {
        byte[] bytes = new byte[1 << 20];
        new Random(1).nextBytes(bytes);
        return Bytes.copyOf(bytes);
    }

    static Payload draw(int key, RandomGenerator random, int maxSize, boolean mayBreak) {
        int size = 1 + random.nextInt(random.nextInt(12) == 0 ? maxSize : random.nextBoolean() ? 5_000 : 50);
        Form form = Form.values()[random.nextInt(Form.values().length)];
        return new Payload(key, size, form, mayBreak && form != Form.BYTES && random.nextInt(10) == 0);
    }

    Bytes part(int offset, int length) {
        return NOISE.slice(key * KEY_STRIDE + offset, length);
    }

    private Headers trailers() {
        return form == Form.CHUNKED_STREAM ? Headers.of("Key", Integer.toString(key)) : Headers.EMPTY;
    }

    /** Starts to produce the body, and adds the future of a stream's end to the list. */
    Body produce(EventLoop loop, List<LoopFuture<?>> owed) {
        if (form == Form.BYTES) {
            return Body.of(part(0, size));
        }
        BodyWriter writer = Body.writer(loop, form == Form.SIZED_STREAM ? size : Body.UNKNOWN_LENGTH);
        owed.add(writer.whenConsumed());
        soon(loop, () -> write(loop, writer, 0));
        return writer.body();
    }

    private void write(EventLoop loop, BodyWriter writer, int offset) {
        int length = Math.min(size - offset, 1 + loop.random().nextInt(size));
        if (breaks && offset + length == size) {
            writer.fail(new IOException("a body broke, as planned"));
        } else if (length == 0) {
            writer.end(trailers());
        } else if (writer.write(part(offset, length))) {
            writer.whenWritable().addListener(_ -> soon(loop, () -> write(loop, writer, offset + length)));
        }
    }

    /** Runs a step now or a little later. */
    private static void soon(EventLoop loop, Runnable step) {
        if (loop.isShuttingDown() || loop.random().nextInt(4) > 0) {
            step.run();
        } else {
            // A shutdown would cancel a plain timer, and the reader would then never ask for the body's end.
            Duration pause = Duration.ofMillis(loop.random().nextInt(40));
            loop.newPromise().orTimeout(pause).addListener(_ -> step.run());
        }
    }

    void checkPart(int offset, Bytes piece) {
        if (offset + piece.size() > size || !piece.equals(part(offset, piece.size()))) {
            throw new AssertionError(this + " got " + piece.size() + " wrong bytes at " + offset);
        }
    }

    void checkWhole(int length) {
        if (length != size || breaks) {
            throw new AssertionError(this + " seemed whole after " + length + " bytes");
        }
    }

    /** Reads a body at an uneven pace. Whatever arrives must be this one's, and it may end only when it is whole. */
    LoopFuture<Void> consume(EventLoop loop, Body body) {
        Promise<Void> ended = loop.newPromise();
        read(loop, body, body.reader(), 0, ended);
        return ended;
    }

    private void read(EventLoop loop, Body body, BodyReader reader, int offset, Promise<Void> ended) {
        reader.read().addListener(read -> {
            if (!read.isSuccess()) {
                ended.fail(read.cause());
            } else if (read.resultNow() == null) {
                checkWhole(offset);
                assertThat(body.trailers()).isEqualTo(trailers());
                ended.succeed(null);
            } else {
                checkPart(offset, read.resultNow());
                int next = offset + read.resultNow().size();
                // A pause for each of thousands of small pieces would add up to more than a timeout.
                if (next / 8192 > offset / 8192) {
                    soon(loop, () -> read(loop, body, reader, next, ended));
                } else {
                    read(loop, body, reader, next, ended);
                }
            }
        });
    }
}
