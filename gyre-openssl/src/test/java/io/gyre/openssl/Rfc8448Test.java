package io.gyre.openssl;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.gyre.tls.internal.RecordLayer;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The secrets and the records that follow the handshake in RFC 8448, section 3, "Simple 1-RTT Handshake". */
@ExtendWith(NeedsLibssl.class)
class Rfc8448Test {
    private static final byte[] CLIENT_SECRET = hex("9e40646ce79a7f9dc05af8889bce6552875afa0b06df0087f792ebb7c17504a5");
    private static final byte[] SERVER_SECRET = hex("a11af9f05531f856ad47116b45a950328204b4f44bfb6b3a4b4f1f3fcb631643");

    private static final byte[] TICKET = hex("""
            17030300de 3a6b8f90414a97d6959c3487680de5134a2b240e6cffac116e95d41d6af8f6b580dcf3d11d63c758db289a015940
            252f55713e061dc13e078891a38efbcf5753ad8ef170ad3c7353d16d9da773b9ca7f2b9fa1b6c0d4a3d03f75e09c30ba1e62972a
            c46f75f7b981be63439b2999ce13064615139891d5e4c5b406f16e3fc181a77ca475840025db2f0a77f81b5ab05b94c01346755f
            69232c86519d86cbeeac87aac347d143f9605d64f650db4d023e70e952ca49fe5137121c74bc2697687e248746d6df353005f3bc
            e18696129c8153556b3b6c6779b37bf15985684f""");
    private static final byte[] CLIENT_DATA = hex("""
            1703030043 a23f7054b62c94d0affafe8228ba55cbefacea42f914aa66bcab3f2b9819a8a5b46b395bd54a9a20441e2b62974e
            1f5a6292a2977014bd1e3deae63aeebb21694915e4""");
    private static final byte[] SERVER_DATA = hex("""
            1703030043 2e937e11ef4ac740e538ad36005fc4a46932fc3225d05f82aa1b36e30efaf97d90e6dffc602dcb501a59a8fcc49c
            4bf2e5f0a21c0047c2abf332540dd032e167c2955d""");
    private static final byte[] CLIENT_CLOSE = hex("1703030013 c9872760655666b74d7ff1153efd6db6d0b0e3");
    private static final byte[] SERVER_CLOSE = hex("1703030013 b58fd67166ebf599d24720cfbe7efa7a8864a9");

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replaceAll("\\s", ""));
    }

    private static byte[] payload() {
        byte[] bytes = new byte[50];
        for (int index = 0; index < bytes.length; index++) {
            bytes[index] = (byte) index;
        }
        return bytes;
    }

    @Test
    void asTheServer() throws Exception {
        // Its first record was the ticket.
        try (var server = new RecordRig(
                CipherSuite.TLS_AES_128_GCM_SHA256,
                CLIENT_SECRET,
                SERVER_SECRET,
                1,
                RecordLayer.MAX_PLAINTEXT,
                false)) {
            server.expectDelivery(CLIENT_DATA, payload());
            assertArrayEquals(SERVER_DATA, server.send(payload()).array());
            assertFalse(server.receive(CLIENT_CLOSE));
            assertArrayEquals(SERVER_CLOSE, server.closeOutput().array());
        }
    }

    @Test
    void asTheClient() throws Exception {
        try (var client = new RecordRig(
                CipherSuite.TLS_AES_128_GCM_SHA256, SERVER_SECRET, CLIENT_SECRET, 0, RecordLayer.MAX_PLAINTEXT, true)) {
            client.expectDelivery(TICKET, new byte[0]);
            assertEquals(1, client.tickets.size());
            assertArrayEquals(TICKET, client.tickets.getFirst());
            assertArrayEquals(CLIENT_DATA, client.send(payload()).array());
            client.expectDelivery(SERVER_DATA, payload());
            assertArrayEquals(CLIENT_CLOSE, client.closeOutput().array());
            assertFalse(client.receive(SERVER_CLOSE));
        }
    }
}
