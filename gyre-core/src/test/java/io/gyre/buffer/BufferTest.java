package io.gyre.buffer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.internal.BufferAccess;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BufferTest {
    private final SegmentPool pool = new SegmentPool(new MemoryBudget(Long.MAX_VALUE));
    private final Lease lease = new Lease();
    private final Chain chain = new Chain(pool);
    private final Buffer lent = BufferAccess.get().wrap(chain, lease);

    @BeforeEach
    void enterCallback() {
        lease.enter();
    }

    @AfterEach
    void nothingIsLeft() {
        lease.exit();
        chain.clear();
        pool.trim();
        assertThat(pool.budget().allocated()).isZero();
    }

    @Test
    void askingForTooMuchTakesNothing() {
        lent.writeShort(7);

        assertThatThrownBy(lent::readInt)
                .isInstanceOf(IndexOutOfBoundsException.class)
                .hasMessage("asked for 4 bytes at index 0 of a buffer that holds 2");
        assertThatThrownBy(() -> lent.getByte(-1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> lent.getInt(Integer.MAX_VALUE)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> lent.skip(-1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(lent.readShort()).isEqualTo((short) 7);
    }

    @Test
    void aNegativeLengthNeverReachesOtherBytesOfTheSegment() {
        lent.writeLong(1).skip(4);

        assertThatThrownBy(() -> lent.readString(-1, UTF_8)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> lent.readBytes(-1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> lent.lend(-1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> new Buffer().write(lent, -1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(lent.readInt()).isEqualTo(1);
    }

    @Test
    void aLentBufferRefusesOtherThreadsAndLaterUse() {
        lent.writeInt(1);
        assertThat(CompletableFuture.supplyAsync(lent::size, Thread.ofPlatform()::start)
                        .handle((_, error) -> error.getCause())
                        .join())
                .isInstanceOf(IllegalStateException.class);

        lease.exit();
        assertThatThrownBy(lent::readInt).hasMessageContaining("readBytes()");
        assertThatThrownBy(() -> new Buffer().write(lent)).isInstanceOf(IllegalStateException.class);
        assertThat(lent).hasToString("Buffer[no longer lent]");
        lease.enter();

        assertThat(lent.readInt()).isEqualTo(1);
    }

    @Test
    void aLentFrameEndsWithItsLoanThoughTheCallbackGoesOn() {
        Buffer frame = lent.writeInt(1).writeInt(2).lend(4);
        Buffer second = lent.lend(4);
        lease.endLoan(chain);

        assertThatThrownBy(frame::size).isInstanceOf(IllegalStateException.class);
        assertThat(second.readInt()).as("a second frame at once is a copy").isEqualTo(2);
    }

    @Test
    void aFrameLentFromAFrameKeepsItsMemoryWhenTheOuterOneIsDropped() {
        Buffer outer = lent.writeInt(1).writeInt(2).lend(8);
        Buffer inner = outer.lend(4);
        outer.clear();
        lent.writeLong(-1);

        assertThat(inner.readInt()).isEqualTo(1);
    }

    @Test
    void aFrameOutOfRangeTakesNothingEvenRightAfterAnother() {
        lent.writeInt(1).writeInt(2).writeInt(3).lend(4);
        lease.endLoan(chain);

        int most = Integer.MAX_VALUE;
        for (int[] asked : new int[][] {{-1, 4}, {4, -1}, {4, 5}, {9, 0}, {most, 1}, {1, most}, {most, most}}) {
            assertThatThrownBy(() -> lent.lend(asked[0], asked[1])).isInstanceOf(IndexOutOfBoundsException.class);
        }
        assertThat(lent.lend(4, 4).readInt()).isEqualTo(3);
    }

    @Test
    void theNextFrameIsRefusedToAnotherThread() {
        lent.writeInt(1).writeInt(2).writeInt(3).lend(4);
        lease.endLoan(chain);

        assertThat(CompletableFuture.supplyAsync(() -> lent.lend(1, 1), Thread.ofPlatform()::start)
                        .handle((_, error) -> error.getCause())
                        .join())
                .isInstanceOf(IllegalStateException.class);
        assertThat(lent.readInt()).isEqualTo(2);
    }

    @Test
    void aShortMoveOfAnyLengthCopiesJustItsBytes() {
        String text = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJ";
        for (int length = 0; length <= 40; length++) {
            Buffer source = new Buffer().writeString(text, UTF_8);
            source.skip(3);
            Buffer target = new Buffer().writeByte('<').write(source, length).writeByte('>');

            assertThat(target.readBytes().toString(UTF_8)).isEqualTo("<" + text.substring(3, 3 + length) + ">");
            assertThat(source.readBytes().toString(UTF_8)).isEqualTo(text.substring(3 + length));
        }
    }

    @Test
    void pooledMemoryNeverMovesIntoAHeapBuffer() {
        lent.write(ByteBuffer.allocateDirect(200_000));

        Buffer kept = new Buffer().write(lent);

        assertThat(pool.usedBytes()).isZero();
        assertThat(kept.size()).isEqualTo(200_000);
    }

    @Test
    void aLargeValueIsReferredToUntilItIsSent() {
        lent.write(Bytes.copyOf(new byte[8 << 20]));
        assertThat(pool.usedBytes()).isZero();

        assertThat(chain.prepareSend(chain.size)).isEqualTo(128 * 1024).isEqualTo(pool.usedBytes());
    }

    @Test
    void cuttingAValueShortNeverWritesIntoIt() {
        Bytes value = Bytes.copyOf(new byte[4096]);
        lent.write(value);

        chain.truncate(10);
        lent.writeLong(-1);

        assertThat(value).isEqualTo(Bytes.copyOf(new byte[4096]));
    }

    @Test
    void aFewWaitingBytesDoNotPinAWholeRead() {
        Segment read = pool.take(SegmentPool.LARGEST);
        read.tail += 3;
        chain.append(read);

        chain.compact();

        assertThat(pool.usedBytes()).isEqualTo(SegmentPool.SMALLEST);
    }

    @Test
    void textThatACharsetCannotCarryIsAnErrorAndNothingMoves() {
        lent.write(new byte[] {'a', 'b', (byte) 0xc3, '('});

        assertThatThrownBy(() -> lent.readString(4, UTF_8))
                .isInstanceOf(MalformedTextException.class)
                .hasMessage("the bytes at offset 2 are not valid UTF-8");
        assertThatThrownBy(() -> lent.writeString("a\ud800", UTF_8))
                .hasMessage("UTF-8 cannot encode the character at index 1");
        assertThatThrownBy(() -> lent.writeString("é", US_ASCII)).isInstanceOf(MalformedTextException.class);
        assertThatThrownBy(() -> lent.writeString("?€", ISO_8859_1)).isInstanceOf(MalformedTextException.class);
        assertThat(Bytes.of("?é", ISO_8859_1).toByteArray()).containsExactly('?', 0xe9);
        assertThat(lent.size()).isEqualTo(4);
    }

    @Test
    void anUnpairedSurrogateIsFoundAtAnyPlace() {
        for (int before = 0; before < 20; before++) {
            for (int after = 0; after < 20; after++) {
                String text = "a".repeat(before) + "\udc00" + "b".repeat(after);
                assertThatThrownBy(() -> Bytes.of(text))
                        .hasMessage("UTF-8 cannot encode the character at index " + before);
            }
        }
    }

    @Test
    void theReplacementCharacterAndPairsAreOrdinaryText() {
        String text = "\ufffd?😀é";

        assertThat(lent.writeString(text, UTF_8).readString(lent.size(), UTF_8)).isEqualTo(text);
    }

    @Test
    void bridgesToStreams() throws IOException {
        var copy = new ByteArrayOutputStream();
        Bytes.readFrom(new ByteArrayInputStream(new byte[] {1, -2, 3}), 2).writeTo(lent.asOutputStream());

        lent.asInputStream().transferTo(copy);

        assertThat(copy.toByteArray()).containsExactly(1, -2);
        assertThat(lent.asInputStream().read()).isEqualTo(-1);
    }

    @Test
    void aValueSharesNothingThatCanChangeIt() {
        byte[] source = {1, 2};
        Bytes value = Bytes.copyOf(source);

        source[0] = 9;
        value.toByteArray()[1] = 9;

        assertThat(value.asByteBuffer().isReadOnly()).isTrue();
        assertThat(value).hasToString("Bytes[2: 0102]").isLessThan(Bytes.copyOf(new byte[] {(byte) 0x80}));
    }
}
