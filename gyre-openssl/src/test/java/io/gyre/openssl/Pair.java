package io.gyre.openssl;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gyre.buffer.Buffer;
import io.gyre.tls.internal.EngineProvider.KeyAndChain;
import io.gyre.tls.internal.Handshaker;
import io.gyre.tls.internal.Handshaker.Progress;
import io.gyre.tls.internal.Policy;
import io.gyre.tls.internal.Policy.Role;
import io.gyre.tls.testing.TestAuthority;
import io.gyre.tls.testing.TestCertificate;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.X509ExtendedTrustManager;

/** A client's and a server's engine, joined in memory on one thread. */
final class Pair implements AutoCloseable {
    static final TestCertificate CERTIFICATE = new TestAuthority().localhost();

    /** Stands in for a trust manager's decision. */
    interface Verdict {
        void give() throws CertificateException;
    }

    /** One end, with the records that are on their way to it. */
    static final class End {
        final Handshaker handshaker;
        final Buffer inbox = new Buffer();
        Handshaker.Result result;

        End(Handshaker handshaker) {
            this.handshaker = handshaker;
        }

        /** Passes records one at a time, as the stage does, until the handshake has finished or there are no more. */
        void shakeHands(End peer) throws SSLException {
            while (result == null && !inbox.isEmpty()) {
                Buffer record = new Buffer().write(inbox, recordLength());
                if (handshaker.step(record, peer.inbox) == Progress.FINISHED) {
                    result = handshaker.finish();
                }
            }
        }

        int recordLength() {
            return 5 + Short.toUnsignedInt(inbox.getShort(3));
        }

        void dispose() {
            handshaker.dispose();
            if (result != null) {
                result.records().dispose();
            }
        }
    }

    final End client;
    final End server;

    Pair(OpenSslContext ofClient, OpenSslContext ofServer) {
        client = new End(ofClient.connect("localhost", 1, "localhost"));
        server = new End(ofServer.accept());
    }

    static OpenSslContext context(Role role, String version, Verdict verdict) {
        var policy = new Policy(
                role,
                List.of(version),
                new Policy.Names(CipherSuite.standardNames(), false),
                new Policy.Names(List.of("x25519", "secp256r1"), true),
                List.of("test"));
        var identity = new KeyAndChain(CERTIFICATE.key(), CERTIFICATE.chain());
        return new OpenSslContext(policy, List.of(identity), _ -> List.of(0), new Judge(verdict));
    }

    /** Lets each side answer the other so many times. Three is enough for any handshake. */
    Pair shakeHands(int rounds) throws SSLException {
        assertEquals(Progress.NEEDS_INPUT, client.handshaker.step(new Buffer(), server.inbox));
        for (int round = 0; round < rounds; round++) {
            server.shakeHands(client);
            client.shakeHands(server);
        }
        return this;
    }

    /** Sends data each way. The client gets its ticket ahead of it. */
    void exchange(Pool pool, byte[] data) throws SSLException {
        for (End from : List.of(client, server)) {
            End to = from == client ? server : client;
            Buffer pooled = pool.newBuffer();
            from.result.records().encrypt(new Buffer().write(data), data.length, pooled);
            to.inbox.write(Pool.drain(pooled));
            while (!to.inbox.isEmpty()) {
                to.result.records().decrypt(to.inbox, to.recordLength(), pooled);
            }
            assertArrayEquals(data, Pool.drain(pooled));
        }
    }

    @Override
    public void close() {
        client.dispose();
        server.dispose();
    }

    private static final class Judge extends X509ExtendedTrustManager {
        private final Verdict verdict;

        Judge(Verdict verdict) {
            this.verdict = verdict;
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
                throws CertificateException {
            verdict.give();
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
                throws CertificateException {
            verdict.give();
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {
            throw new AssertionError("there is no socket");
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) {
            throw new AssertionError("there is no socket");
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {
            throw new AssertionError("this form checks no host name");
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {
            throw new AssertionError("this form checks no host name");
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[] {CERTIFICATE.authority().certificate()};
        }
    }
}
