package io.gyre.examples.tls;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Bootstrap;
import io.gyre.codec.Codecs;
import io.gyre.examples.common.Servers;
import io.gyre.loop.EventLoopGroup;
import io.gyre.tls.Identity;
import io.gyre.tls.TlsClient;
import io.gyre.tls.Trust;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class TlsEchoServerTest {
    @Test
    void answersAClientThatTrustsItsCertificate() throws Exception {
        Identity identity = Identity.selfSigned();
        TlsClient tls = TlsClient.of(Trust.of(identity.chain()));
        var reply = new CompletableFuture<String>();
        try (var group = EventLoopGroup.of(1)) {
            int port = Servers.start(group, new TlsEchoServer(identity)::serve);
            new Bootstrap()
                    .group(group)
                    .pipeline(pipeline -> pipeline.add(tls.newStage(Servers.HOST, port))
                            .add(Codecs.lines())
                            .handle((_, line) -> reply.complete(line)))
                    .connect(Servers.HOST, port)
                    .sync()
                    .write("hello");
            assertThat(reply.get()).contains("TLSv1.3").endsWith(" hello");
        }
    }
}
