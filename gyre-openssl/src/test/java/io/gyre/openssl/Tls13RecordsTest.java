package io.gyre.openssl;

import static io.gyre.openssl.RecordRig.SUITES;
import static io.gyre.openssl.RecordRig.noise;
import static io.gyre.openssl.Tls13Records.ALERT;
import static io.gyre.openssl.Tls13Records.APPLICATION_DATA;
import static io.gyre.openssl.Tls13Records.HANDSHAKE;
import static io.gyre.openssl.Tls13Records.MAX_RECORDS_WITHOUT_DATA;
import static io.gyre.openssl.Tls13Records.RECORDS_PER_KEY;
import static io.gyre.tls.internal.Alert.BAD_RECORD_MAC;
import static io.gyre.tls.internal.Alert.DECODE_ERROR;
import static io.gyre.tls.internal.Alert.ILLEGAL_PARAMETER;
import static io.gyre.tls.internal.Alert.RECORD_OVERFLOW;
import static io.gyre.tls.internal.Alert.UNEXPECTED_MESSAGE;
import static io.gyre.tls.internal.RecordLayer.MAX_PLAINTEXT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gyre.tls.internal.Alert;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The record layer against a reference on the JDK's ciphers. Section numbers are those of RFC 8446. */
@ExtendWith(NeedsLibssl.class)
class Tls13RecordsTest {
    static final byte[] UPDATE = {24, 0, 0, 1, 0};
    static final byte[] UPDATE_REQUESTED = {24, 0, 0, 1, 1};
    static final byte[] TICKET = {4, 0, 0, 14, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 7, 0, 0};

    private static final byte[] DATA = {1, 2, 3, 0};
    private static final byte[] NOTHING = {};

    private static void expectRefusal(Alert alert, Function<ReferenceKey, byte[]> record) {
        for (boolean client : List.of(false, true)) {
            try (var rig = RecordRig.of(SUITES.getFirst(), client)) {
                rig.expectRefusal(alert, record.apply(rig.peerWrites));
            }
        }
    }

    private static byte[] inner(byte[] content, byte type) {
        byte[] inner = Arrays.copyOf(content, content.length + 1);
        inner[content.length] = type;
        return inner;
    }

    private static void expectData(RecordRig rig, byte[] data, int maxFragment) throws SSLException {
        ByteBuffer sent = rig.send(data);
        var received = new ByteArrayOutputStream();
        while (sent.hasRemaining()) {
            byte[] inner = rig.peerReads.open(sent);
            assertEquals(Math.min(maxFragment, data.length - received.size()), inner.length - 1);
            assertEquals(APPLICATION_DATA, inner[inner.length - 1]);
            received.write(inner, 0, inner.length - 1);
        }
        assertArrayEquals(data, received.toByteArray());
    }

    @Test
    void everySuiteCarriesEverySizeBothWays() throws Exception {
        for (CipherSuite suite : SUITES) {
            try (var rig = RecordRig.of(suite, false)) {
                for (int size : new int[] {1, 15, 16, 17, 511, 512, 4096, MAX_PLAINTEXT - 1, MAX_PLAINTEXT}) {
                    rig.expectDelivery(rig.peerWrites.seal(APPLICATION_DATA, noise(size, size)), noise(size, size));
                    expectData(rig, noise(size, size), MAX_PLAINTEXT);
                }
                expectData(rig, noise(200_000, 0), MAX_PLAINTEXT);
            }
        }
    }

    @Test
    void aFlippedBitAnywhereIsRefused() {
        for (CipherSuite suite : SUITES) {
            for (int bit = 0; bit < (5 + DATA.length + 1 + 16) * Byte.SIZE; bit++) {
                try (var rig = RecordRig.of(suite, false)) {
                    byte[] record = rig.peerWrites.seal(APPLICATION_DATA, DATA);
                    record[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
                    rig.expectRefusal(bit < Byte.SIZE ? UNEXPECTED_MESSAGE : BAD_RECORD_MAC, record);
                }
            }
        }
    }

    @Test
    void aReplayedRecordIsRefused() throws Exception {
        try (var rig = RecordRig.server()) {
            byte[] record = rig.peerWrites.seal(APPLICATION_DATA, DATA);
            rig.expectDelivery(record, DATA);
            rig.expectRefusal(BAD_RECORD_MAC, record);
        }
    }

    @Test
    void aRecordOutOfOrderIsRefused() {
        expectRefusal(BAD_RECORD_MAC, peer -> {
            var _ = peer.seal(APPLICATION_DATA, DATA);
            return peer.seal(APPLICATION_DATA, DATA);
        });
    }

    @Test
    void aRecordOfOurOwnIsRefused() throws Exception {
        try (var rig = RecordRig.server()) {
            byte[] sent = rig.send(DATA).array();
            var _ = rig.peerReads.open(ByteBuffer.wrap(sent));
            rig.expectRefusal(BAD_RECORD_MAC, sent);
        }
    }

    @Test
    void aRecordCutToAnyLengthIsRefused() {
        for (int body = 0; body < DATA.length + 1 + 16; body++) {
            int kept = body;
            expectRefusal(BAD_RECORD_MAC, peer -> {
                byte[] record = Arrays.copyOf(peer.seal(APPLICATION_DATA, DATA), 5 + kept);
                record[4] = (byte) kept;
                return record;
            });
        }
    }

    @Test
    void anOversizedRecordIsRefusedWhetherOfContentOrOfPadding() {
        expectRefusal(RECORD_OVERFLOW, peer -> peer.seal(APPLICATION_DATA, new byte[MAX_PLAINTEXT + 1]));
        expectRefusal(RECORD_OVERFLOW, peer -> peer.seal(APPLICATION_DATA, DATA, MAX_PLAINTEXT + 1 - DATA.length));
        expectRefusal(RECORD_OVERFLOW, peer -> peer.seal(APPLICATION_DATA, new byte[MAX_PLAINTEXT + 1000]));
    }

    @Test
    void aLoweredFragmentLengthHoldsBothWays() throws Exception {
        try (var rig = RecordRig.of(SUITES.getFirst(), 0, 512, false)) {
            expectData(rig, noise(2000, 0), 512);
            rig.expectDelivery(rig.peerWrites.seal(APPLICATION_DATA, new byte[512]), new byte[512]);
            rig.expectRefusal(RECORD_OVERFLOW, rig.peerWrites.seal(APPLICATION_DATA, new byte[513]));
        }
    }

    @Test
    void paddingIsRemovedAndTrailingZerosOfTheContentAreNot() throws Exception {
        try (var rig = RecordRig.server()) {
            for (int padding : new int[] {1, 2, 255, MAX_PLAINTEXT - DATA.length}) {
                rig.expectDelivery(rig.peerWrites.seal(APPLICATION_DATA, DATA, padding), DATA);
            }
            rig.expectDelivery(rig.peerWrites.seal(APPLICATION_DATA, NOTHING, MAX_PLAINTEXT), NOTHING);
            assertFalse(rig.receive(rig.peerWrites.seal(ALERT, new byte[] {1, 0}, 100)));
        }
    }

    @Test
    void aRecordWithNoTypeOrAWrongOneIsRefused() {
        for (int zeros : new int[] {0, 1, 2, MAX_PLAINTEXT + 1}) {
            expectRefusal(UNEXPECTED_MESSAGE, peer -> peer.sealInner(new byte[zeros]));
        }
        for (int type : new int[] {1, 20, 24, 255}) {
            expectRefusal(UNEXPECTED_MESSAGE, peer -> peer.seal(type, new byte[] {1}));
        }
    }

    @Test
    void anUnprotectedRecordIsRefused() {
        expectRefusal(UNEXPECTED_MESSAGE, _ -> new byte[] {20, 3, 3, 0, 1, 1});
        expectRefusal(UNEXPECTED_MESSAGE, _ -> new byte[] {21, 3, 3, 0, 2, 1, 0});
        expectRefusal(UNEXPECTED_MESSAGE, _ -> new byte[] {22, 3, 3, 0, 5, 24, 0, 0, 1, 0});
        expectRefusal(BAD_RECORD_MAC, _ -> new byte[] {23, 3, 3, 0, 2, 'h', 'i'});
    }

    @Test
    void onlyApplicationDataMayBeEmpty() {
        expectRefusal(UNEXPECTED_MESSAGE, peer -> peer.seal(ALERT, NOTHING));
        expectRefusal(UNEXPECTED_MESSAGE, peer -> peer.seal(HANDSHAKE, NOTHING, 3));
    }

    @Test
    void recordsWithoutDataAreBoundedUntilDataMovesEitherWay() throws Exception {
        List<Function<ReferenceKey, byte[]>> kinds = List.of(
                peer -> peer.seal(APPLICATION_DATA, NOTHING),
                peer -> peer.seal(ALERT, new byte[] {1, 90}),
                peer -> peer.seal(HANDSHAKE, TICKET),
                peer -> {
                    byte[] record = peer.seal(HANDSHAKE, UPDATE);
                    peer.update();
                    return record;
                });
        for (var kind : kinds) {
            try (var rig = RecordRig.client()) {
                for (int round = 0; round < 3; round++) {
                    for (int count = 0; count < MAX_RECORDS_WITHOUT_DATA; count++) {
                        rig.expectDelivery(kind.apply(rig.peerWrites), NOTHING);
                    }
                    if (round == 0) {
                        rig.expectDelivery(rig.peerWrites.seal(APPLICATION_DATA, DATA), DATA);
                    } else if (round == 1) {
                        expectData(rig, DATA, MAX_PLAINTEXT);
                    }
                }
                rig.expectRefusal(UNEXPECTED_MESSAGE, kind.apply(rig.peerWrites));
            }
        }
    }

    @Test
    void anAlertMustBeExactlyOne() {
        expectRefusal(DECODE_ERROR, peer -> peer.seal(ALERT, new byte[] {1}));
        expectRefusal(DECODE_ERROR, peer -> peer.seal(ALERT, new byte[] {1, 90, 1, 0}));
    }

    @Test
    void everyOtherAlertIsFatalWhateverItsLevelAndGetsNoAnswer() {
        for (int code : new int[] {20, 100, 116, 200}) {
            try (var rig = RecordRig.client()) {
                byte[] record = rig.peerWrites.seal(ALERT, new byte[] {1, (byte) code});
                var error = assertThrows(SSLException.class, () -> rig.receive(record));
                assertTrue(error.getMessage().startsWith("Received fatal alert: "), error::toString);
                assertEquals(code == 116, error instanceof SSLHandshakeException);
                assertFalse(rig.sent().hasRemaining());
                assertFalse(rig.closeOutput().hasRemaining());
                assertThrows(SSLException.class, () -> rig.send(DATA));
            }
        }
    }

    @Test
    void eachDirectionClosesByItselfAndNothingFollowsOurCloseNotify() throws Exception {
        try (var rig = RecordRig.server()) {
            assertArrayEquals(new byte[] {1, 0, ALERT}, rig.peerReads.open(rig.closeOutput()));
            assertFalse(rig.closeOutput().hasRemaining());
            assertThrows(SSLException.class, () -> rig.send(DATA));
            rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, UPDATE_REQUESTED), NOTHING);
            rig.peerWrites.update();
            rig.expectDelivery(rig.peerWrites.seal(APPLICATION_DATA, DATA), DATA);
            assertThrows(SSLException.class, () -> rig.receive(new byte[] {23, 3, 3, 0, 0}));
            assertFalse(rig.sent().hasRemaining());
        }
        try (var rig = RecordRig.server()) {
            assertFalse(rig.receive(rig.peerWrites.seal(ALERT, new byte[] {1, 0})));
            expectData(rig, DATA, MAX_PLAINTEXT);
        }
    }

    @Test
    void thePeersUpdateChangesOnlyItsOwnKey() throws Exception {
        for (CipherSuite suite : SUITES) {
            try (var rig = RecordRig.of(suite, false)) {
                rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, UPDATE), NOTHING);
                rig.peerWrites.update();
                rig.expectDelivery(rig.peerWrites.seal(APPLICATION_DATA, DATA), DATA);
                expectData(rig, DATA, MAX_PLAINTEXT);

                rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, UPDATE), NOTHING);
                rig.expectRefusal(BAD_RECORD_MAC, rig.peerWrites.seal(APPLICATION_DATA, DATA));
            }
        }
    }

    @Test
    void anyNumberOfRequestsGetsOneUpdateAheadOfTheNextData() throws Exception {
        for (CipherSuite suite : SUITES) {
            try (var rig = RecordRig.of(suite, false)) {
                for (byte[] message : List.of(UPDATE_REQUESTED, UPDATE_REQUESTED, UPDATE)) {
                    rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, message), NOTHING);
                    rig.peerWrites.update();
                }
                assertFalse(rig.sent().hasRemaining());
                ByteBuffer sent = rig.send(DATA);
                assertArrayEquals(inner(UPDATE, HANDSHAKE), rig.peerReads.open(sent));
                rig.peerReads.update();
                assertArrayEquals(inner(DATA, APPLICATION_DATA), rig.peerReads.open(sent));
                assertFalse(sent.hasRemaining());
                expectData(rig, DATA, MAX_PLAINTEXT);
            }
        }
    }

    @Test
    void aKeyIsReplacedAtItsLimitEvenInMidWrite() throws Exception {
        for (CipherSuite suite : SUITES) {
            try (var rig = RecordRig.of(suite, RECORDS_PER_KEY - 3, MAX_PLAINTEXT, false)) {
                ByteBuffer sent = rig.send(new byte[3 * MAX_PLAINTEXT]);
                byte[] full = inner(new byte[MAX_PLAINTEXT], APPLICATION_DATA);
                assertArrayEquals(full, rig.peerReads.open(sent));
                assertArrayEquals(full, rig.peerReads.open(sent));
                assertArrayEquals(inner(UPDATE, HANDSHAKE), rig.peerReads.open(sent));
                rig.peerReads.update();
                assertArrayEquals(full, rig.peerReads.open(sent));
                assertFalse(sent.hasRemaining());
            }
        }
    }

    @Test
    void anUpdateMayBeSplitAnywhere() throws Exception {
        for (int cut = 1; cut < UPDATE.length; cut++) {
            try (var rig = RecordRig.server()) {
                rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, Arrays.copyOf(UPDATE, cut)), NOTHING);
                rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, Arrays.copyOfRange(UPDATE, cut, 5)), NOTHING);
                rig.peerWrites.update();
                rig.expectDelivery(rig.peerWrites.seal(APPLICATION_DATA, DATA), DATA);
            }
        }
    }

    @Test
    void noOtherRecordMayComeInsideAHandshakeMessage() throws Exception {
        for (int type : new int[] {APPLICATION_DATA, ALERT}) {
            for (byte[] start : List.of(Arrays.copyOf(UPDATE, 1), Arrays.copyOf(UPDATE, 4), Arrays.copyOf(TICKET, 9))) {
                try (var rig = RecordRig.client()) {
                    rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, start), NOTHING);
                    rig.expectRefusal(UNEXPECTED_MESSAGE, rig.peerWrites.seal(type, new byte[] {1, 0}));
                }
            }
        }
    }

    @Test
    void aMalformedOrUnexpectedHandshakeMessageIsRefused() {
        expectRefusal(ILLEGAL_PARAMETER, peer -> peer.seal(HANDSHAKE, new byte[] {24, 0, 0, 1, 2}));
        expectRefusal(DECODE_ERROR, peer -> peer.seal(HANDSHAKE, new byte[] {24, 0, 0, 0}));
        expectRefusal(DECODE_ERROR, peer -> peer.seal(HANDSHAKE, new byte[] {24, 1, 0, 1, 0}));
        expectRefusal(UNEXPECTED_MESSAGE, peer -> peer.seal(HANDSHAKE, new byte[] {24, 0, 0, 1, 0, 24, 0, 0, 1, 0}));
        for (byte type : new byte[] {0, 1, 13, 20}) {
            expectRefusal(UNEXPECTED_MESSAGE, peer -> peer.seal(HANDSHAKE, new byte[] {type, 0, 0, 1, 0}));
        }
        try (var server = RecordRig.server()) {
            server.expectRefusal(UNEXPECTED_MESSAGE, server.peerWrites.seal(HANDSHAKE, TICKET));
        }
        for (byte[] header : List.of(new byte[] {4, 0, 0, 0}, new byte[] {4, 3, 0, 0})) {
            try (var client = RecordRig.client()) {
                client.expectRefusal(DECODE_ERROR, client.peerWrites.seal(HANDSHAKE, header));
            }
        }
    }

    @Test
    void ticketsArePassedOnOnlyUntilAnyOtherRecord() throws Exception {
        try (var rig = RecordRig.client()) {
            rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, TICKET), NOTHING);
            rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, TICKET), NOTHING);
            rig.expectDelivery(rig.peerWrites.seal(APPLICATION_DATA, NOTHING), NOTHING);
            rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, TICKET), NOTHING);
            assertEquals(2, rig.tickets.size());
        }
    }

    @Test
    void aFloodOfTicketsIsNotPassedOn() throws Exception {
        try (var rig = RecordRig.client()) {
            var flood = new ByteArrayOutputStream();
            for (int count = 0; count <= Tls13Records.MAX_TICKETS; count++) {
                flood.writeBytes(TICKET);
            }
            rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, flood.toByteArray()), NOTHING);
            rig.expectDelivery(rig.peerWrites.seal(APPLICATION_DATA, DATA), DATA);
            assertEquals(List.of(), rig.tickets);
        }
    }

    /** With a nonce used twice under one key, the same plaintext would give the same record. */
    @Test
    void theSamePlaintextNeverGivesTheSameRecord() throws Exception {
        try (var rig = RecordRig.of(SUITES.getFirst(), RECORDS_PER_KEY - 600, MAX_PLAINTEXT, false)) {
            Set<ByteBuffer> seen = new HashSet<>();
            for (int count = 1; count <= 2000; count++) {
                byte[] sent = rig.send(new byte[16]).array();
                assertTrue(seen.add(ByteBuffer.wrap(sent, sent.length - 33, 16)));
                if (count % 700 == 0) {
                    rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, UPDATE_REQUESTED), NOTHING);
                    rig.peerWrites.update();
                }
            }
        }
    }

    @Test
    void aKeyRefusesToWrapItsSequenceOrToWorkOnceFreed() {
        TrafficKey key = RecordRig.key(SUITES.getFirst(), true, new byte[32], Long.MAX_VALUE);
        assertThrows(ArithmeticException.class, () -> key.begin(0));
        key.free();
        assertThrows(IllegalStateException.class, () -> key.begin(0));
        assertThrows(IllegalStateException.class, key::update);
    }
}
