package io.gyre.netty.suite;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.socket.SocketSslClientRenegotiateTest;
import io.netty.testsuite.transport.socket.SocketSslEchoTest;
import io.netty.testsuite.transport.socket.SocketSslGreetingTest;
import io.netty.testsuite.transport.socket.SocketSslSessionReuseTest;
import io.netty.testsuite.transport.socket.SocketStartTlsTest;
import java.util.List;

/** Netty's TLS tests, without SocketSslLargeCertificateTest, which builds NIO channels itself and cannot be given ours. */
final class TlsSuite {
    private TlsSuite() {}

    @OnGyre
    static final class SslClientRenegotiate extends SocketSslClientRenegotiateTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.tcpPairs();
        }
    }

    @OnGyre
    static final class SslEcho extends SocketSslEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            // With the mixed pairs too, its 192 cases take as long as all the other tests together.
            return Bootstraps.gyreAtBothEnds();
        }
    }

    @OnGyre
    static final class SslGreeting extends SocketSslGreetingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.tcpPairs();
        }
    }

    @OnGyre
    static final class SslSessionReuse extends SocketSslSessionReuseTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.tcpPairs();
        }
    }

    @OnGyre
    static final class StartTls extends SocketStartTlsTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.tcpPairs();
        }
    }
}
