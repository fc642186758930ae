package io.gyre.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SendQueueTest {
    private final SegmentPool pool = new SegmentPool(new MemoryBudget(Long.MAX_VALUE));
    private final Lease lease = new Lease();
    private final SendQueue queue = new SendQueue(lease);
    private final List<String> told = new ArrayList<>();

    @AfterEach
    void nothingIsLeaked() {
        queue.discard(new IOException("the test is over"));
        assertThat(pool.usedBytes()).isZero();
        pool.trim();
    }

    private void write(String text) {
        if (queue.isResting()) {
            queue.borrowChains(pool, false);
        }
        lease.enter();
        queue.sink().write(Bytes.of(text));
        lease.exit();
    }

    private void flush(String name) {
        queue.add(new FlushMark() {
            @Override
            public void reached() {
                told.add(name);
            }

            @Override
            public void failed(Throwable cause) {
                told.add(name + ": " + cause.getMessage());
            }
        });
    }

    /** What a send would be given now. */
    private String offered() {
        long length = queue.prepareSend();
        StringBuilder text = new StringBuilder();
        for (Segment segment = queue.firstSegment(); text.length() < length; segment = segment.next) {
            for (int at = segment.head; at < segment.tail && text.length() < length; at++) {
                text.append((char) segment.memory.get(at));
            }
        }
        return text.toString();
    }

    @Test
    void aPartialSendGoesOnWhereItStoppedWithWhatWasWrittenSince() {
        write("abcd");
        assertThat(offered()).isEqualTo("abcd");
        assertThat(queue.hasNewBytes()).isFalse();
        write("ef");
        queue.advance(3);
        assertThat(offered()).isEqualTo("def");
        queue.advance(3);
        assertThat(queue.isEmpty()).isTrue();
        queue.returnChains();
        assertThat(queue.isResting()).isTrue();
    }

    @Test
    void aRegionKeepsItsPlaceAndFlushesCompleteAtTheirs() {
        Region region = new Region(Path.of("file"), 10, 5);
        flush("nothing");
        write("ab");
        flush("head");
        queue.add(region);
        flush("file");
        write("cd");
        flush("tail");
        assertThat(List.of(queue.memoryBytes(), queue.regionBytes())).containsExactly(4L, 5L);

        assertThat(queue.currentRegion()).isNull();
        assertThat(offered()).isEqualTo("ab");
        queue.advance(2);
        assertThat(queue.currentRegion()).isSameAs(region);
        queue.advance(4);
        assertThat(region.position()).isEqualTo(14);
        assertThat(told).containsExactly("nothing", "head");
        queue.advance(1);
        assertThat(offered()).isEqualTo("cd");
        queue.advance(2);
        assertThat(told).containsExactly("nothing", "head", "file", "tail");
    }

    @Test
    void noFlushSucceedsBehindBytesThatWereDropped() {
        write("ab");
        flush("before");
        queue.discard(new IOException("reset"));
        flush("after");
        assertThat(told).containsExactly("before: reset", "after: reset");
    }

    @Test
    void theRecheckThresholdCountsWhatIsAlreadyBeingSent() {
        write("abcd");
        assertThat(queue.needsRecheck()).isTrue();
        queue.prepareSend();
        queue.setRecheckThreshold(6);
        write("ef");
        assertThat(queue.needsRecheck()).isFalse();
        write("g");
        assertThat(queue.needsRecheck()).isTrue();
    }
}
