package io.gyre.netty.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapFactory;
import io.netty.testsuite.transport.socket.AbstractSocketReuseFdTest;
import io.netty.testsuite.transport.socket.AbstractSocketShutdownOutputByPeerTest;
import io.netty.testsuite.transport.socket.CompositeBufferGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketAddressesTest;
import io.netty.testsuite.transport.socket.SocketAutoReadTest;
import io.netty.testsuite.transport.socket.SocketBufReleaseTest;
import io.netty.testsuite.transport.socket.SocketCancelWriteTest;
import io.netty.testsuite.transport.socket.SocketConditionalWritabilityTest;
import io.netty.testsuite.transport.socket.SocketDataReadInitialStateTest;
import io.netty.testsuite.transport.socket.SocketEchoTest;
import io.netty.testsuite.transport.socket.SocketExceptionHandlingTest;
import io.netty.testsuite.transport.socket.SocketFileRegionTest;
import io.netty.testsuite.transport.socket.SocketFixedLengthEchoTest;
import io.netty.testsuite.transport.socket.SocketGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketObjectEchoTest;
import io.netty.testsuite.transport.socket.SocketReadPendingTest;
import io.netty.testsuite.transport.socket.SocketSslGreetingTest;
import io.netty.testsuite.transport.socket.SocketStartTlsTest;
import io.netty.testsuite.transport.socket.SocketStringEchoTest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** Those of Netty's tests of connections that do not depend on TCP, over Unix domain sockets. */
final class DomainSuite {
    private DomainSuite() {}

    private static SocketAddress newPath() {
        Path path = Path.of(System.getProperty("java.io.tmpdir"), "gyre-" + UUID.randomUUID());
        // Some tests leave their listener open.
        path.toFile().deleteOnExit();
        return UnixDomainSocketAddress.of(path);
    }

    @OnGyre
    static final class ReuseFd extends AbstractSocketReuseFdTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class CompositeBufferGatheringWrite extends CompositeBufferGatheringWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class Addresses extends SocketAddressesTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }

        @Override
        protected void assertAddress(SocketAddress address) {
            assertThat(address).isInstanceOf(UnixDomainSocketAddress.class);
        }
    }

    @OnGyre
    static final class AutoRead extends SocketAutoReadTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class BufRelease extends SocketBufReleaseTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class CancelWrite extends SocketCancelWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class ConditionalWritability extends SocketConditionalWritabilityTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class DataReadInitialState extends SocketDataReadInitialStateTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class Echo extends SocketEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class ExceptionHandling extends SocketExceptionHandlingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class FileRegion extends SocketFileRegionTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class FixedLengthEcho extends SocketFixedLengthEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class GatheringWrite extends SocketGatheringWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class ObjectEcho extends SocketObjectEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class ReadPending extends SocketReadPendingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class SslGreeting extends SocketSslGreetingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class StartTls extends SocketStartTlsTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class StringEcho extends SocketStringEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return Bootstraps.domainPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }
    }

    @OnGyre
    static final class ShutdownOutputByPeer extends AbstractSocketShutdownOutputByPeerTest<SocketChannel> {
        @Override
        protected List<BootstrapFactory<ServerBootstrap>> newFactories() {
            return Bootstraps.domainServers();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return newPath();
        }

        @Override
        protected SocketChannel newSocket() {
            try {
                return SocketChannel.open(StandardProtocolFamily.UNIX);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        protected void connect(SocketChannel peer, SocketAddress address) throws IOException {
            peer.connect(address);
        }

        @Override
        protected void write(SocketChannel peer, int data) throws IOException {
            peer.write(ByteBuffer.wrap(new byte[] {(byte) data}));
        }

        @Override
        protected void shutdownOutput(SocketChannel peer) throws IOException {
            peer.shutdownOutput();
        }

        @Override
        protected void close(SocketChannel peer) throws IOException {
            peer.close();
        }
    }
}
