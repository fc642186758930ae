package io.gyre.cli;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Pipeline;
import io.gyre.codec.Codecs;
import io.gyre.http.HttpServer;
import io.gyre.tls.Identity;
import io.gyre.tls.TlsEngine;
import io.gyre.tls.TlsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code gyre echo}. */
final class EchoCommand implements Command {
    private static final Option HOST = new Option("--host", "HOST", "127.0.0.1", "the address to listen on");
    private static final Option PORT =
            new Option("--port", "PORT", "9999", "the port to listen on; 0 for any free one");
    private static final Option FORMAT = new Option(
            "--format",
            "lines|raw|frames|http|websocket",
            "lines",
            "UTF-8 lines, bytes, frames after a 4-byte big-endian length, HTTP, or WebSocket");
    private static final Option TLS_CERT =
            new Option("--tls-cert", "FILE", null, "serve TLS with this PEM certificate chain");
    private static final Option TLS_KEY = new Option("--tls-key", "FILE", null, "the certificate's PEM private key");
    private static final Option TLS_ENGINE =
            new Option("--tls-engine", "auto|openssl|jdk", "auto", "the system's libssl, or the JDK's own TLS");

    @Override
    public String name() {
        return "echo";
    }

    @Override
    public String summary() {
        return "a server that sends back what it receives";
    }

    @Override
    public List<Option> options() {
        return List.of(
                HOST,
                PORT,
                FORMAT,
                TLS_CERT,
                TLS_KEY,
                TLS_ENGINE,
                Service.TRANSPORT,
                Service.THREADS,
                Service.MAX_CONNECTIONS,
                Service.STATS);
    }

    @Override
    public void run(Arguments arguments) throws UsageException, IOException, InterruptedException {
        var address = new InetSocketAddress(arguments.text(HOST), arguments.number(PORT, 0, Arguments.HIGHEST_PORT));
        String format = arguments.choice(FORMAT);
        TlsServer tls =
                arguments.has(TLS_CERT) || arguments.has(TLS_KEY) || arguments.has(TLS_ENGINE) ? tls(arguments) : null;
        var service = new Service(arguments);
        String description = (tls == null ? "echo of " : "TLS echo of ").concat(format);
        switch (format) {
            case "lines" ->
                service.run(
                        description,
                        address,
                        pipeline -> secured(pipeline, tls).add(Codecs.lines()).handle(Channel::write));
            case "frames" -> {
                var frames = Codecs.lentLengthPrefixed(4);
                service.run(
                        description,
                        address,
                        pipeline -> secured(pipeline, tls).add(frames).handle(Channel::write));
            }
            case "http", "websocket" -> {
                HttpServer http = format.equals("http") ? HttpEcho.server() : WebSocketEcho.server();
                service.run(description, address, pipeline -> http.serve(secured(pipeline, tls)));
            }
            default ->
                service.run(
                        description, address, pipeline -> secured(pipeline, tls).handle(Channel::write));
        }
    }

    private static TlsServer tls(Arguments arguments) throws UsageException, IOException {
        String engine = arguments.choice(TLS_ENGINE);
        return TlsServer.builder(Identity.fromPem(arguments.file(TLS_CERT), arguments.file(TLS_KEY)))
                .engine(TlsEngine.named(engine))
                .build();
    }

    private static Pipeline<Buffer, Buffer> secured(Pipeline<Buffer, Buffer> pipeline, @Nullable TlsServer tls) {
        return tls == null ? pipeline : pipeline.add(tls.newStage());
    }
}
