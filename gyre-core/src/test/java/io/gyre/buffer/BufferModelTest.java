package io.gyre.buffer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.internal.BufferAccess;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random operations on heap and pooled buffers, each checked against a string of the same bytes. */
class BufferModelTest {
    private final SegmentPool pool = new SegmentPool(new MemoryBudget(Long.MAX_VALUE));
    private final Lease lease = new Lease();
    private SplittableRandom random = new SplittableRandom(0);

    /** Every value that was written, with what it held then. */
    private final List<Written> values = new ArrayList<>();

    private record Written(Bytes value, String text) {}

    private record Pair(Buffer buffer, StringBuilder model) {
        Chain chain() {
            return BufferAccess.get().chain(buffer);
        }

        String take(int length) {
            String taken = model.substring(0, length);
            model.delete(0, length);
            return taken;
        }
    }

    static LongStream seeds() {
        return LongStream.range(0, 40);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void behavesAsAQueueOfBytesAndReturnsAllItsMemory(long seed) {
        random = new SplittableRandom(seed);
        List<Pair> pairs = List.of(new Pair(new Buffer(), new StringBuilder()), pooled(), pooled());
        lease.enter();
        for (int step = 0; step < 400; step++) {
            Pair pair = pairs.get(random.nextInt(3));
            Pair other = pairs.get((pairs.indexOf(pair) + 1 + random.nextInt(2)) % 3);
            switch (random.nextInt(5)) {
                case 0 -> add(pair);
                case 1 -> take(pair, other);
                case 2 -> look(pair);
                case 3 -> edit(pair, other);
                default -> rearrange(pair);
            }
            assertThat(pair.buffer.size()).isEqualTo(pair.model.length());
        }
        for (Pair pair : pairs) {
            assertThat(pair.buffer.readBytes().toString(ISO_8859_1)).isEqualTo(pair.model.toString());
        }
        lease.exit();

        assertThat(values)
                .allMatch(written -> written.value.toString(ISO_8859_1).equals(written.text));
        assertThat(pool.usedBytes()).isZero();
        pool.trim();
        assertThat(pool.budget().allocated()).isZero();
    }

    private Pair pooled() {
        return new Pair(BufferAccess.get().wrap(new Chain(pool), lease), new StringBuilder());
    }

    private int length(int most) {
        return random.nextInt(Math.min(most, 1 << random.nextInt(18)) + 1);
    }

    private void add(Pair pair) {
        int kind = random.nextInt(9);
        byte[] bytes = new byte[kind < 4 ? 1 << kind : length(100_000)];
        random.nextBytes(bytes);
        ByteBuffer view = ByteBuffer.wrap(bytes);
        String text = new String(bytes, ISO_8859_1);
        switch (kind) {
            case 0 -> pair.buffer.writeByte(view.get());
            case 1 -> pair.buffer.writeShort(view.getShort());
            case 2 -> pair.buffer.writeInt(view.getInt());
            case 3 -> pair.buffer.writeLong(view.getLong());
            case 4 -> pair.buffer.write(bytes);
            case 5 -> {
                values.add(new Written(Bytes.copyOf(bytes), text));
                pair.buffer.write(values.getLast().value);
            }
            case 6 -> pair.buffer.write(view);
            case 7 -> pair.buffer.writeString(text, ISO_8859_1);
            default -> receive(pair, view);
        }
        pair.model.append(text);
    }

    private void receive(Pair pair, ByteBuffer bytes) {
        while (pair.chain().pool != null && bytes.hasRemaining()) {
            Segment segment = pool.take(SegmentPool.LARGEST);
            int count = Math.min(bytes.remaining(), 1 + length(segment.room() - 1));
            segment.roomView().put(bytes.slice(bytes.position(), count));
            segment.tail += count;
            bytes.position(bytes.position() + count);
            pair.chain().append(segment);
        }
        pair.buffer.write(bytes);
    }

    private void take(Pair pair, Pair other) {
        int length = length(pair.model.length());
        String expected = pair.take(length);
        switch (random.nextInt(6)) {
            case 0 -> pair.buffer.skip(length);
            case 1 -> assertThat(pair.buffer.readString(length, ISO_8859_1)).isEqualTo(expected);
            case 2 -> assertThat(pair.buffer.readBytes(length)).isEqualTo(Bytes.of(expected, ISO_8859_1));
            case 3 -> {
                ByteBuffer target = ByteBuffer.allocate(length);
                assertThat(pair.buffer.read(target)).isEqualTo(length);
                assertThat(Bytes.copyOf(target.flip())).isEqualTo(Bytes.of(expected, ISO_8859_1));
            }
            case 4 -> {
                other.buffer.write(pair.buffer, length);
                other.model.append(expected);
            }
            default -> {
                lend(pair, other, pair.buffer.lend(length), expected);
                lendMore(pair, other);
            }
        }
    }

    /** Frames in a row, each behind a header, as a decoder takes them. */
    private void lendMore(Pair source, Pair other) {
        for (int frames = random.nextInt(4); frames > 0; frames--) {
            int skipped =
                    source.take(length(Math.min(source.model.length(), 8))).length();
            String expected = source.take(length(source.model.length()));
            lend(source, other, source.buffer.lend(skipped, expected.length()), expected);
        }
    }

    /** The frame must stay intact while its source and the pool go on being used. */
    private void lend(Pair source, Pair other, Buffer lent, String expected) {
        Pair frame = new Pair(lent, new StringBuilder(expected));
        String head = random.nextInt(3) == 0 ? frame.take(length(expected.length())) : null;
        Buffer inner = head == null ? null : frame.buffer.lend(head.length());
        if (random.nextBoolean()) {
            int skipped = length(source.model.length());
            source.take(skipped);
            source.buffer.skip(skipped);
            add(other);
        }
        for (int round = random.nextInt(3); round > 0; round--) {
            look(frame);
            edit(frame, other);
            int length = random.nextBoolean() ? frame.model.length() : length(frame.model.length());
            other.buffer.write(frame.buffer, length);
            other.model.append(frame.take(length));
            if (random.nextInt(4) == 0) {
                add(frame);
            }
        }
        assertThat(frame.buffer.getBytes(0, frame.buffer.size()).toString(ISO_8859_1))
                .isEqualTo(frame.model.toString());
        if (inner != null) {
            frame.buffer.clear();
            source.take(source.model.length());
            source.buffer.clear();
            overwriteWhatWasJustFreed();
            assertThat(inner.readBytes().toString(ISO_8859_1)).isEqualTo(head);
        }
        lease.endLoan(source.chain());
    }

    private void overwriteWhatWasJustFreed() {
        for (int size = SegmentPool.SMALLEST; size <= SegmentPool.LARGEST; size *= 2) {
            Segment segment = pool.take(size);
            segment.roomView().put(new byte[segment.room()]);
            segment.release();
        }
    }

    private void edit(Pair pair, Pair other) {
        int length = length(pair.model.length());
        int index = random.nextInt(pair.model.length() - length + 1);
        switch (random.nextInt(5)) {
            case 0, 1 -> {
                int key = random.nextInt();
                pair.buffer.mask(index, length, key);
                for (int i = 0; i < length; i++) {
                    int keyByte = key >>> (24 - i % 4 * 8) & 0xff;
                    pair.model.setCharAt(index + i, (char) (pair.model.charAt(index + i) ^ keyByte));
                }
            }
            case 2 -> deflateAndInflate(pair, index, Math.min(length, 20_000), other);
            default -> {
                int width = Math.min(length, 1 + random.nextInt(8));
                if (width > 0) {
                    long value = random.nextLong() >>> (64 - width * 8);
                    pair.buffer.setUnsignedLe(index, width, value);
                    for (int i = 0; i < width; i++) {
                        pair.model.setCharAt(index + i, (char) (value >>> (i * 8) & 0xff));
                    }
                    assertThat(pair.buffer.getUnsignedLe(index, width)).isEqualTo(value);
                }
            }
        }
    }

    /** Adds a range to the other buffer by way of its compressed form, which it expands in pieces of any size. */
    private void deflateAndInflate(Pair pair, int index, int length, Pair other) {
        Buffer compressed = pooled().buffer;
        int expectedSize = other.buffer.size() + length;
        try (var deflater = new Deflater(Deflater.BEST_SPEED);
                var inflater = new Inflater()) {
            boolean finish = random.nextBoolean();
            pair.buffer.deflate(index, length, deflater, finish, compressed);
            while (!compressed.isEmpty() || other.buffer.size() < expectedSize) {
                int most = 1 + length(length);
                int before = other.buffer.size();
                compressed.skip(compressed.inflate(0, length(compressed.size()), inflater, most, other.buffer));
                assertThat(other.buffer.size() - before).isLessThanOrEqualTo(most);
            }
            assertThat(inflater.finished()).isEqualTo(finish);
        } catch (DataFormatException e) {
            throw new AssertionError(e);
        }
        other.model.append(pair.model, index, index + length);
    }

    private void look(Pair pair) {
        String text = pair.model.toString();
        look(random.nextInt(4) == 0 ? Bytes.of(text, ISO_8859_1) : pair.buffer, text);
    }

    private void look(ByteSequence bytes, String model) {
        int size = model.length();
        int from = random.nextInt(size + 1);
        char wanted = (char) random.nextInt(256);
        assertThat(bytes.indexOf((byte) wanted, from)).isEqualTo(model.indexOf(String.valueOf(wanted), from));
        search(bytes, model, from);
        String range = model.substring(from, from + length(size - from));
        assertThat(bytes.getString(from, range.length(), ISO_8859_1)).isEqualTo(range);
        var actualSum = new CRC32();
        var expectedSum = new CRC32();
        bytes.checksum(from, range.length(), actualSum);
        expectedSum.update(range.getBytes(ISO_8859_1));
        assertThat(actualSum.getValue()).isEqualTo(expectedSum.getValue());
        if (size >= Long.BYTES) {
            int index = random.nextInt(size - Long.BYTES + 1);
            ByteBuffer expected =
                    ByteBuffer.wrap(model.substring(index, index + Long.BYTES).getBytes(ISO_8859_1));
            assertThat(bytes.getByte(index)).isEqualTo(expected.get(0));
            assertThat(bytes.getShort(index)).isEqualTo(expected.getShort(0));
            assertThat(bytes.getInt(index)).isEqualTo(expected.getInt(0));
            assertThat(bytes.getLong(index)).isEqualTo(expected.getLong(0));
            int width = 1 + random.nextInt(8);
            assertThat(bytes.getUnsigned(index, width)).isEqualTo(expected.getLong(0) >>> (64 - width * 8));
        }
    }

    private void search(ByteSequence bytes, String model, int from) {
        int start = random.nextInt(model.length() + 1);
        String wanted =
                model.substring(start, start + length(model.length() - start)) + (random.nextBoolean() ? "" : "x");
        Bytes pattern = Bytes.of(wanted, ISO_8859_1);
        assertThat(bytes.indexOf(pattern, from)).isEqualTo(model.indexOf(wanted, from));
        assertThat(bytes.matches(start, pattern)).isEqualTo(model.startsWith(wanted, start));
        int firstOfAny = "ab\n"
                .chars()
                .map(value -> model.indexOf(value, from))
                .filter(at -> at >= 0)
                .min()
                .orElse(-1);
        assertThat(bytes.indexOfAny(Bytes.of("ab\n"), from)).isEqualTo(firstOfAny);
    }

    /** What a connection does to its chains between callbacks. */
    private void rearrange(Pair pair) {
        Chain chain = pair.chain();
        switch (random.nextInt(6)) {
            case 0 -> chain.compact();
            case 1 -> chain.moveToHeapScratch();
            case 2 -> chain.mayUseHeapScratch = random.nextBoolean();
            case 3 -> pool.trim();
            case 4 -> {
                pair.model.setLength(pair.model.length() - length(pair.model.length()));
                chain.truncate(pair.model.length());
            }
            default -> {
                long ready = chain.pool == null ? 0 : chain.prepareSend(chain.size);
                for (Segment segment = chain.first; ready > 0; segment = segment.next) {
                    assertThat(segment.isNative()).isTrue();
                    assertThat(segment.length()).isPositive();
                    ready -= segment.length();
                }
            }
        }
    }
}
