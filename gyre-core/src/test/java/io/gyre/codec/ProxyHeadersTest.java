package io.gyre.codec;

import static io.gyre.codec.Wires.decodeAnySplit;
import static io.gyre.codec.Wires.hex;
import static io.gyre.codec.Wires.raw;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Codec;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.UnixDomainSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxyHeadersTest {
    static final String SIGNATURE = "0d0a0d0a000d0a515549540a ";
    static final Codec<ProxyHeader, Bytes> HEADERS =
            Codec.of(() -> (in, _) -> ProxyHeaders.read(in), (bytes, out) -> out.write(bytes));

    private static final String ADDRESSES = " c0000201 c6336402 dc04 01bb ";
    private static final InetSocketAddress CLIENT = at("192.0.2.1", 56324);
    private static final InetSocketAddress SERVER = at("198.51.100.2", 443);

    private static InetSocketAddress at(String host, int port) {
        return new InetSocketAddress(InetAddress.ofLiteral(host), port);
    }

    private static ProxyHeader parse(Bytes wire) {
        List<ProxyHeader> headers = decodeAnySplit(HEADERS, wire).clean();
        assertThat(headers).hasSize(1);
        return headers.getFirst();
    }

    @Test
    void readsVersionOne() {
        assertThat(parse(raw("PROXY TCP4 192.0.2.1 198.51.100.2 56324 443\r\n")))
                .isEqualTo(new ProxyHeader(1, CLIENT, SERVER, List.of()));
        assertThat(parse(raw("PROXY TCP6 2001:DB8::1 ::ffff:192.0.2.1 0 65535\r\n")))
                .isEqualTo(new ProxyHeader(1, at("2001:db8::1", 0), at("192.0.2.1", 65535), List.of()));
    }

    @Test
    void anUnknownConnectionHasNoAddresses() {
        var none = new ProxyHeader(1, null, null, List.of());
        assertThat(parse(raw("PROXY UNKNOWN\r\n"))).isEqualTo(none);
        assertThat(parse(raw("PROXY UNKNOWN " + "f".repeat(91) + "\r\n"))).isEqualTo(none);
        assertThat(decodeAnySplit(HEADERS, raw("PROXY UNKNOWN " + "f".repeat(92) + "\r\n"))
                        .error())
                .hasMessageContaining("within 107 bytes");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "TCP4",
                "UDP4 1.1.1.1 2.2.2.2 1 2",
                "TCP4 1.1.1.1 2.2.2.2 1 2 ",
                "TCP4  1.1.1.1 2.2.2.2 1 2",
                "TCP4 1.1.1.01 2.2.2.2 1 2",
                "TCP4 1.1 2.2.2.2 1 2",
                "TCP4 1.1.1.256 2.2.2.2 1 2",
                "TCP4 localhost 2.2.2.2 1 2",
                "TCP4 ::1 ::1 1 2",
                "TCP6 1.1.1.1 ::1 1 2",
                "TCP6 [::1] ::1 1 2",
                "TCP6 fe80::1%lo ::1 1 2",
                "TCP6 1::2::3 ::1 1 2",
                "TCP4 1.1.1.1 2.2.2.2 65536 2",
                "TCP4 1.1.1.1 2.2.2.2 01 2",
                "TCP4 1.1.1.1 2.2.2.2 +1 2",
                "TCP4 1.1.1.1 2.2.2.2 1 2\r",
                "TCP4 1.1.1.1 2.2.2.2 1 2\n",
                "\033[2J"
            })
    void aBadLineIsRefusedInWordsFitForALog(String line) {
        var outcome = decodeAnySplit(HEADERS, raw("PROXY " + line + "\r\n"));
        assertThat(outcome.messages()).isEmpty();
        assertThat(outcome.error())
                .isInstanceOf(ProtocolException.class)
                .hasMessageMatching("the PROXY protocol header [ -~]+");
    }

    @Test
    void anotherProtocolIsRefusedAtItsFirstWrongByte() {
        var outcome = decodeAnySplit(HEADERS, raw("POST / HTTP/1.1\r\n"));
        assertThat(outcome.error()).hasMessageContaining("does not start with a PROXY protocol header");
        assertThat(outcome.fed()).isEqualTo(2);
    }

    @Test
    void readsVersionTwoWithItsFields() {
        ProxyHeader header = parse(hex(SIGNATURE + "21 11 0019" + ADDRESSES + "01 0002 6832  04 0002 0000  ea 0000"));
        var fields = List.of(new ProxyHeader.Field(1, raw("h2")), new ProxyHeader.Field(0xea, Bytes.EMPTY));
        assertThat(header).isEqualTo(new ProxyHeader(2, CLIENT, SERVER, fields));
        assertThat(header.field(1)).isEqualTo(raw("h2"));
        assertThat(header.field(2)).isNull();
    }

    @Test
    void readsIpv6AndUnixAddresses() {
        String six = "20010db8" + "00".repeat(11);
        assertThat(parse(hex(SIGNATURE + "21 21 0024" + six + "01" + six + "02 0001 ffff")))
                .isEqualTo(new ProxyHeader(2, at("2001:db8::1", 1), at("2001:db8::2", 65535), List.of()));
        assertThat(parse(hex(SIGNATURE + "21 31 00d8" + "00".repeat(108) + "2f73" + "00".repeat(106))))
                .isEqualTo(new ProxyHeader(
                        2, UnixDomainSocketAddress.of(""), UnixDomainSocketAddress.of("/s"), List.of()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"20 00 0000", "20 11 000c" + ADDRESSES, "20 ff 0001 00", "21 00 0002 ffff"})
    void aLocalOrUnspecifiedConnectionHasNoAddresses(String rest) {
        assertThat(parse(hex(SIGNATURE + rest))).isEqualTo(new ProxyHeader(2, null, null, List.of()));
    }

    @ParameterizedTest
    @CsvSource({
        "11 11 ffff, version and command 0x11",
        "22 11 ffff, version and command 0x22",
        "21 41 ffff, family and protocol 0x41",
        "21 13 ffff, family and protocol 0x13",
        "21 21 000c" + ADDRESSES + ", ends inside its addresses",
        "21 11 0008 c0000201 c6336402, ends inside its ports",
        "21 11 000e" + ADDRESSES + "01 00, ends inside a field",
        "21 11 0010" + ADDRESSES + "01 0002 68, ends inside a field",
        "21 11 0010" + ADDRESSES + "03 0001 00, at most one checksum",
        "21 11 0013" + ADDRESSES + "03 0004 00000000, does not match its checksum"
    })
    void aBadBinaryHeaderIsRefused(String rest, String why) {
        assertThat(decodeAnySplit(HEADERS, hex(SIGNATURE + rest)).error())
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining(why);
    }
}
