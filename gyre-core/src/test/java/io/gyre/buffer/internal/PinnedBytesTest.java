package io.gyre.buffer.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A write queue pins at most about twice its bytes. It has two chains, as a connection's does. */
class PinnedBytesTest {
    /** What does not grow with the queue: a partly sent head, a partly staged segment behind it, and a new tail. */
    private static final int ENDS = 2 * SegmentPool.LARGEST;

    private final SegmentPool pool = new SegmentPool(new MemoryBudget(Long.MAX_VALUE));
    private final Lease lease = new Lease();
    private final Chain written = new Chain(pool);
    private final Chain sending = new Chain(pool);
    private final Buffer out = BufferAccess.get().wrap(written, lease);

    @BeforeEach
    void enterCallback() {
        lease.enter();
    }

    @AfterEach
    void allMemoryComesBack() {
        written.clear();
        sending.clear();
        lease.exit();
        pool.trim();
        assertThat(pool.budget().allocated()).isZero();
    }

    static LongStream seeds() {
        return LongStream.range(0, 200);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void forAnyMixOfSizesAndSources(long seed) {
        var random = new SplittableRandom(seed);
        // A few sizes and sources that repeat find the worst patterns, which a uniform mix would average away.
        int[] sizes = IntStream.generate(() -> awkwardSize(random))
                .limit(1 + random.nextInt(3))
                .toArray();
        int[] sources = random.ints(1 + random.nextInt(3), 0, 6).toArray();
        int sendPercent = random.nextInt(3) * 20;
        for (int step = 0; step < 150 && sending.size < 4 << 20; step++) {
            written.mayUseHeapScratch = random.nextBoolean();
            for (int count = 1 + random.nextInt(4); count > 0; count--) {
                write(sources[random.nextInt(sources.length)], sizes[random.nextInt(sizes.length)], random);
            }
            written.leaveHeapScratch();
            assertThat(written.pinnedBytes()).isLessThanOrEqualTo(2 * written.size + ENDS);
            if (random.nextBoolean()) {
                written.drainTo(sending);
                send(0);
                while (random.nextInt(100) < sendPercent) {
                    send(random.nextInt(1 << random.nextInt(19)));
                }
            }
        }
        written.drainTo(sending);
        while (sending.size > 0) {
            send(1 + random.nextLong(Math.min(sending.size, 200_000)));
        }
    }

    private static int awkwardSize(SplittableRandom random) {
        int power = 1 << random.nextInt(20);
        return power + (random.nextBoolean() ? random.nextInt(-1, 2) : random.nextInt(power));
    }

    private void write(int source, int size, SplittableRandom random) {
        switch (source) {
            case 0 -> out.write(new byte[size]);
            case 1 -> out.write(zeros(size));
            case 2 -> out.writeInt(size).write(zeros(size));
            case 3 -> out.write(new Buffer().writeInt(size).write(new byte[size]));
            case 4 -> {
                Buffer rest = new Buffer().write(zeros(size));
                rest.skip(random.nextInt(size + 1));
                out.write(rest);
            }
            default -> {
                Segment received = pool.take(random.nextBoolean() ? size : SegmentPool.LARGEST);
                received.tail += Math.min(Math.max(size, 1), received.room());
                Chain input = new Chain(pool);
                input.append(received);
                input.moveTo(written, input.size);
            }
        }
    }

    /** The socket takes some bytes, and then stalls with the next send prepared. */
    private void send(long bytes) {
        sending.skip(Math.min(bytes, sending.prepareSend(sending.size)));
        sending.prepareSend(sending.size);
        int slack = sending.size <= SegmentPool.LARGEST ? SegmentPool.SMALLEST : ENDS;
        assertThat(sending.pinnedBytes()).isBetween(sending.size, 2 * sending.size + slack);
        assertThat(sending.pinnedBytes() + written.pinnedBytes()).isGreaterThanOrEqualTo(pool.usedBytes());
    }

    private static Bytes zeros(int size) {
        return Bytes.copyOf(new byte[size]);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2047, 2048, 2049, 4097, 6000, 16_384, 16_385, 40_000, 70_000})
    void framesUpToTheHighWaterMarkNeedNoSlack(int size) {
        Bytes frame = zeros(size);
        while (written.size < 256 * 1024) {
            out.writeInt(size).write(frame);
        }
        written.drainTo(sending);
        send(10_000);

        assertThat(sending.pinnedBytes()).isLessThan(2 * sending.size);
    }

    @Test
    void aValueThatManyQueuesShareIsNotCopiedForEach() {
        Bytes value = zeros(1 << 20);
        List<Chain> queues = Stream.generate(() -> new Chain(pool)).limit(20).toList();
        queues.forEach(queue -> BufferAccess.get().wrap(queue, lease).write(value));

        for (Chain queue : queues) {
            while (queue.size > value.size() * 3 / 8) {
                queue.skip(queue.prepareSend(queue.size));
            }
            queue.prepareSend(queue.size);
        }

        assertThat(pool.usedBytes()).isEqualTo(queues.size() * 128L * 1024);
        queues.forEach(Chain::clear);
    }
}
