package io.gyre.buffer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.internal.BufferAccess;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Known values and bad input, on buffers that have each byte in a pooled segment of its own. */
class ByteSequenceTest {
    private final SegmentPool pool = new SegmentPool(new MemoryBudget(Long.MAX_VALUE));
    private final Lease lease = new Lease();
    private final List<Chain> chains = new ArrayList<>();

    @BeforeEach
    void enterCallback() {
        lease.enter();
    }

    @AfterEach
    void nothingIsLeft() {
        lease.exit();
        chains.forEach(Chain::clear);
        pool.trim();
        assertThat(pool.budget().allocated()).isZero();
    }

    private Buffer split(Bytes bytes) {
        Chain chain = new Chain(pool);
        chains.add(chain);
        for (byte value : bytes.toByteArray()) {
            Segment segment = pool.take(1);
            segment.memory.put(segment.tail++, value);
            chain.link(segment);
        }
        return BufferAccess.get().wrap(chain, lease);
    }

    private static Bytes hex(String digits) {
        return Bytes.copyOf(HexFormat.of().parseHex(digits));
    }

    @Test
    void unsignedNumbersInBothOrders() {
        Buffer buffer = new Buffer()
                .writeUnsigned(3, 0xfe0102)
                .writeUnsignedLe(4, 0xfffffffeL)
                .writeUnsignedLe(8, -2);
        assertThat(buffer.getBytes(0, 15)).isEqualTo(hex("fe0102" + "feffffff" + "feffffffffffffff"));

        Buffer in = split(buffer.readBytes());
        assertThat(in.readUnsigned(3)).isEqualTo(0xfe0102);
        assertThat((int) in.readUnsignedLe(4)).isEqualTo(-2);
        assertThat(in.setUnsigned(1, 2, 0x0102).readBytes()).isEqualTo(hex("fe0102ffffffffff"));
    }

    @Test
    void aNumberThatDoesNotFitChangesNothing() {
        Buffer buffer = split(hex("0102"));

        assertThatThrownBy(() -> buffer.setUnsignedLe(0, 2, 65_536))
                .hasMessage("65536 does not fit an unsigned 2-byte number");
        assertThatThrownBy(() -> buffer.writeUnsigned(4, -1)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> buffer.readUnsigned(9)).hasMessage("a number has 1 to 8 bytes, not 9");
        assertThatThrownBy(() -> buffer.readUnsigned(3)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> buffer.setUnsigned(1, 2, 0)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> buffer.mask(1, 2, -1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> buffer.getString(1, -1, UTF_8)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(buffer.readBytes()).isEqualTo(hex("0102"));
    }

    @ParameterizedTest
    @CsvSource({"0,00", "127,7f", "300,ac02", "9223372036854775807,ffffffffffffffff7f", "-1,ffffffffffffffffff01"})
    void varints(long value, String digits) {
        Bytes wire = hex(digits);
        assertThat(new Buffer().writeVarint(value).readBytes()).isEqualTo(wire);
        assertThat(wire.getVarint(0)).isEqualTo(value);

        Buffer in = split(wire.slice(0, wire.size() - 1));
        assertThat(in.varintWidth(0)).isEqualTo(-1);
        assertThatThrownBy(in::readVarint).isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(in.writeByte(wire.getByte(wire.size() - 1)).readVarint()).isEqualTo(value);
        assertThat(in.isEmpty()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ffffffffffffffffff02", "80808080808080808080"})
    void aVarintOfMoreThan64BitsIsRefused(String digits) {
        assertThatThrownBy(() -> hex(digits).varintWidth(0)).isInstanceOf(NumberFormatException.class);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 7, -7, 10, -100, Long.MAX_VALUE, Long.MIN_VALUE})
    void decimals(long value) {
        Bytes wire = new Buffer().writeDecimal(value).readBytes();

        assertThat(wire).isEqualTo(Bytes.of(Long.toString(value)));
        assertThat(split(wire).readDecimal(wire.size())).isEqualTo(value);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-", "+1", " 1", "1\r", "1-", "٣", "9223372036854775808", "-9223372036854775809"})
    void anythingButADecimalIsRefusedAndNotTaken(String text) {
        Buffer in = split(Bytes.of(text));

        assertThatThrownBy(() -> in.readDecimal(in.size())).isInstanceOf(NumberFormatException.class);
        assertThat(in.readBytes()).isEqualTo(Bytes.of(text));
    }

    @Test
    void searchesCrossSegmentsAndStopAtTheEnd() {
        Bytes value = Bytes.of("a\r\r\n\r\nb\r\n\r");
        for (ByteSequence bytes : List.of(value, split(value))) {
            assertThat(bytes.indexOf(Bytes.of("\r\n\r\n"), -5)).isEqualTo(2);
            assertThat(bytes.indexOf(Bytes.of("\r\n\r\n"), 3)).isEqualTo(-1);
            assertThat(bytes.indexOfAny(Bytes.of("ba"), 1)).isEqualTo(6);
            assertThat(bytes.matches(7, Bytes.of("\r\n\r"))).isTrue();
            assertThat(bytes.matches(9, Bytes.of("\r\n")) || bytes.matches(-1, value))
                    .isFalse();
        }
    }

    @Test
    void masksAsWebSocketDoes() {
        assertThat(split(hex("7f9f4d5158")).mask(0, 5, 0x37fa213d).readBytes()).isEqualTo(Bytes.of("Hello"));
    }

    @Test
    void editingAFrameLentFromAValueLeavesTheValueAndTheRestAlone() {
        Bytes zeros = Bytes.copyOf(new byte[4096]);
        Buffer in = split(Bytes.EMPTY).write(zeros);

        assertThat(in.lend(8).mask(0, 8, -1).readLong()).isEqualTo(-1);
        assertThat(in.setUnsigned(0, 1, 1).readShort()).isEqualTo((short) 0x100);
        assertThat(zeros).isEqualTo(Bytes.copyOf(new byte[4096]));
    }

    @Test
    void digestsARange() throws Exception {
        var sha1 = MessageDigest.getInstance("SHA-1");
        split(Bytes.of("<abc>")).digest(1, 3, sha1);

        assertThat(Bytes.copyOf(sha1.digest())).isEqualTo(hex("a9993e364706816aba3e25717850c26c9cd0d89d"));
    }

    @Test
    void aSubclassThatKeepsOrChangesWhatItIsGivenHasOnlyCopies() throws Exception {
        List<ByteBuffer> kept = new ArrayList<>();
        Bytes value = Bytes.of("secret");
        Buffer lent = split(value);
        Buffer out = split(Bytes.EMPTY);
        var checksum = new CRC32() {
            @Override
            public void update(ByteBuffer bytes) {
                kept.add(bytes);
            }
        };
        lent.checksum(0, 6, checksum);
        value.checksum(0, 6, checksum);
        try (var inflater = new Inflater();
                var deflater = new Deflater() {
                    @Override
                    public void setInput(ByteBuffer input) {
                        kept.add(input);
                        super.setInput(input);
                    }

                    @Override
                    public int deflate(ByteBuffer output, int flush) {
                        kept.add(output);
                        return super.deflate(output, flush);
                    }
                }) {
            lent.deflate(0, 6, deflater, true, out);
            assertThat(kept).hasSizeGreaterThan(3).noneMatch(ByteBuffer::isDirect);
            kept.forEach(bytes -> bytes.clear().put(new byte[bytes.capacity()]));

            out.inflate(0, out.size(), inflater, 100, lent);
        }
        assertThat(lent.readBytes()).isEqualTo(Bytes.of("secretsecret"));
        assertThat(value).isEqualTo(Bytes.of("secret"));
    }

    @Test
    void anInflaterKeepsNoInputAfterALimitOrAnError() throws Exception {
        Buffer compressed = split(Bytes.EMPTY);
        Buffer out = split(Bytes.EMPTY);
        try (var deflater = new Deflater();
                var inflater = new Inflater()) {
            Bytes.copyOf(new byte[1 << 20]).deflate(0, 1 << 20, deflater, true, compressed);

            assertThat(compressed.inflate(0, compressed.size(), inflater, 10, out))
                    .isLessThan(100);
            assertThat(out.size()).isEqualTo(10);
            assertThat(inflater.getRemaining()).isZero();

            inflater.reset();
            out.clear();
            assertThatThrownBy(() -> compressed.inflate(1, 100, inflater, 10, out))
                    .isInstanceOf(DataFormatException.class);
            assertThat(inflater.getRemaining()).isZero();
            assertThat(BufferAccess.get().chain(out).first).isNull();
        }
    }

    @Test
    void aStreamOfExactlyTheLimitFinishesWhereverItsInputIsSplit() throws Exception {
        for (Bytes plain : List.of(Bytes.EMPTY, Bytes.of("exactly the limit"))) {
            Buffer whole = new Buffer();
            try (var deflater = new Deflater();
                    var inflater = new Inflater()) {
                plain.deflate(0, plain.size(), deflater, true, whole);
                Buffer compressed = split(whole.readBytes());
                Buffer out = new Buffer();

                assertThat(compressed.inflate(0, compressed.size(), inflater, plain.size(), out))
                        .isEqualTo(compressed.size());
                assertThat(inflater.finished()).isTrue();
                assertThat(out.readBytes()).isEqualTo(plain);
            }
        }
    }

    @Test
    void aDeflaterThatEndsEarlyIsAnErrorAndNotALoss() {
        try (var deflater = new Deflater()) {
            deflater.finish();

            assertThatThrownBy(() -> split(Bytes.of("ab")).deflate(0, 2, deflater, true, new Buffer()))
                    .hasMessageContaining("stream has ended");
            assertThat(deflater.needsInput()).isTrue();
        }
    }
}
