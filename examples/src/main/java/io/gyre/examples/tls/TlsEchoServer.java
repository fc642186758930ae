package io.gyre.examples.tls;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Pipeline;
import io.gyre.codec.Codecs;
import io.gyre.examples.common.Service;
import io.gyre.tls.Identity;
import io.gyre.tls.Tls;
import io.gyre.tls.TlsServer;
import java.io.IOException;

/** Echoes lines over TLS, each behind what the handshake agreed. It makes its own certificate, so it needs no files. */
public final class TlsEchoServer {
    private final TlsServer tls;

    TlsEchoServer(Identity identity) {
        tls = TlsServer.of(identity);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Service.parse(args, 8443).run("tls", new TlsEchoServer(Identity.selfSigned())::serve);
    }

    Channel<String> serve(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(tls.newStage())
                .add(Codecs.lines())
                .handle((channel, line) -> channel.write(Tls.session(channel) + " " + line));
    }
}
