package io.gyre.sim.self;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Pipeline;
import io.gyre.tls.Identity;
import io.gyre.tls.TlsClient;
import io.gyre.tls.TlsServer;
import io.gyre.tls.testing.TestAuthority;
import java.time.Duration;

/** What lies between the socket and a test's own layers. */
interface Wrapping {
    Wrapping NONE = (pipeline, _) -> pipeline;

    Pipeline<Buffer, Buffer> wrap(Pipeline<Buffer, Buffer> pipeline, boolean server);

    /** Signatures vary in length, and so a seed replays a run through this only roughly. */
    static Wrapping tls() {
        final class Keys {
            static final TestAuthority AUTHORITY = new TestAuthority();
            static final Identity IDENTITY = AUTHORITY.issue("server").identity();
        }
        Duration patience = Duration.ofMinutes(10);
        TlsServer server =
                TlsServer.builder(Keys.IDENTITY).handshakeTimeout(patience).build();
        TlsClient client = TlsClient.builder(Keys.AUTHORITY.trust())
                .handshakeTimeout(patience)
                .build();
        return (pipeline, serves) -> pipeline.add(serves ? server.newStage() : client.newStage("server", 1));
    }
}
