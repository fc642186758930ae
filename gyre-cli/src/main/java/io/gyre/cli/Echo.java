package io.gyre.cli;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Initializer;
import io.gyre.codec.Codecs;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;

/** {@code gyre echo}. */
final class Echo implements Command {
    private static final Option HOST = new Option("--host", "HOST", "127.0.0.1", "the address to listen on");
    private static final Option PORT =
            new Option("--port", "PORT", "9999", "the port to listen on; 0 for any free one");
    private static final Option FORMAT = new Option(
            "--format", "lines|raw|frames", "lines", "UTF-8 lines, bytes, or frames after a 4-byte big-endian length");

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
        return List.of(HOST, PORT, FORMAT, Service.TRANSPORT, Service.THREADS, Service.STATS);
    }

    @Override
    public void run(Arguments arguments) throws UsageException, IOException, InterruptedException {
        var address = new InetSocketAddress(arguments.text(HOST), arguments.number(PORT, 0, Arguments.HIGHEST_PORT));
        String format = arguments.choice(FORMAT);
        new Service(arguments).run("echo of ".concat(format), address, echo(format));
    }

    private static Initializer<Buffer, Buffer, ?> echo(String format) {
        return switch (format) {
            case "lines" ->
                (Initializer<Buffer, Buffer, String>)
                        pipeline -> pipeline.add(Codecs.lines()).handle(Channel::write);
            case "frames" -> {
                var frames = Codecs.lentLengthPrefixed(4);
                yield (Initializer<Buffer, Buffer, Buffer>)
                        pipeline -> pipeline.add(frames).handle(Channel::write);
            }
            default -> (Initializer<Buffer, Buffer, Buffer>) pipeline -> pipeline.handle(Channel::write);
        };
    }
}
