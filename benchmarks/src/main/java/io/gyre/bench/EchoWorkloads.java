package io.gyre.bench;

import io.gyre.bench.load.Bursts;
import io.gyre.bench.load.Churn;
import io.gyre.bench.load.Clients;
import io.gyre.bench.load.Dialer;
import io.gyre.bench.load.Format;
import io.gyre.bench.load.Load;
import io.gyre.bench.load.Script;
import io.gyre.bench.load.Web;
import io.gyre.bench.report.Metric;
import io.gyre.bench.report.Row;
import io.gyre.bench.server.SelfSigned;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The workloads that keep a server as busy as they can, and rank it by its CPU time for each message. */
final class EchoWorkloads {
    private static final Metric CPU = Metric.cost("CPU per message", "ns");

    /** A handshake has much code and runs seldom, so the compilers take long over it. */
    private static final int MOST_TLS_PASSES = 40;

    private EchoWorkloads() {}

    static List<Workload> all() {
        return List.of(
                messages(
                        "lines",
                        "64 connections with 64 lines of 32 B in flight, each decoded to a String and encoded again.",
                        harness -> compare(harness, withFused(harness, "lines"), load(64, Format.LINES, 32, 64))),
                messages(
                        "frames",
                        "64 connections with 64 length-prefixed frames of 32 B in flight, each passed to the handler.",
                        harness -> compare(harness, withFused(harness, "frames"), load(64, Format.FRAMES, 32, 64))),
                messages(
                        "frames-kept",
                        "As frames, with Gyre's default codec, whose frames are values. In frames they are lent.",
                        EchoWorkloads::keptFrames),
                messages(
                        "two-loops",
                        "As lines, on two loops that share every core with the client.",
                        harness -> twoLoops(harness, "lines")),
                messages(
                        "crossing",
                        "As two-loops, but each line goes as a task to the other loop, which writes the reply.",
                        harness -> twoLoops(harness, "crossing")),
                messages(
                        "stages",
                        "As frames, through five different stages: framing, a checksum, text, a parser and a quota.",
                        harness -> compare(harness, both(harness, "stages"), load(64, Format.STAGES, 32, 64))),
                messages(
                        "pingpong",
                        "128 connections with one 64 B message in flight.",
                        harness -> compare(harness, echoes(harness, "raw"), load(128, Format.RAW, 64, 1))),
                messages("crowd", "10,000 connections with one 64 B message in flight.", EchoWorkloads::crowd),
                messages(
                        "bulk",
                        "8 connections with one 256 KiB message in flight.",
                        harness -> compare(harness, echoes(harness, "raw"), load(8, Format.RAW, 256 * 1024, 1))),
                messages(
                        "churn",
                        "A connection for each 64 B message: connect, one echo, close; 32 at a time.",
                        harness -> compare(harness, echoes(harness, "raw"), new Churn(new Script(Format.RAW, 64, 1)))),
                messages(
                        "tls",
                        "64 TLS 1.3 connections with one 1 KiB message in flight: Gyre on libssl, Netty on BoringSSL.",
                        harness -> tls(harness, "openssl", "raw", echoing(64, 1024))),
                messages(
                        "tls-bulk",
                        "As tls, with 8 connections and 64 KiB messages.",
                        harness -> tls(harness, "openssl", "raw", echoing(8, 64 * 1024))),
                messages(
                        "handshake",
                        "As tls, with a connection and a full handshake for each 64 B message, one at a time.",
                        harness -> tls(
                                harness,
                                "openssl",
                                "raw",
                                dialer -> Clients.oneAtATime(dialer, new Script(Format.RAW, 64, 1)))),
                messages(
                        "tls-jdk",
                        "As tls, with both servers on the JDK's engine.",
                        harness -> tls(harness, "jdk", "raw", echoing(64, 1024))),
                messages(
                        "http",
                        "64 HTTP/1.1 connections with 16 requests of six headers in flight, each answered with its target.",
                        harness -> compare(harness, echoes(harness, "http"), Web.http(64, 16, Dialer.plain()))),
                messages(
                        "https",
                        "As http, over TLS as in tls, with 128 connections and one request in flight.",
                        harness -> tls(harness, "openssl", "http", dialer -> Web.http(128, 1, dialer))),
                messages(
                        "websocket",
                        "64 WebSocket connections with 64 text messages of 32 B in flight.",
                        harness -> compare(harness, echoes(harness, "websocket"), Web.webSocket(64, 32, 64))),
                messages(
                        "udp",
                        "4 UDP sockets with a burst of 32 datagrams of 1,200 B in flight, with all the offload that each has.",
                        harness -> udp(harness, 1200)),
                messages("udp-small", "As udp, with datagrams of 64 B.", harness -> udp(harness, 64)),
                messages(
                        "bridge",
                        "As pingpong, with one Netty pipeline on Gyre's loop and on Netty's own.",
                        EchoWorkloads::bridge));
    }

    /** {@code gyre echo} and Netty's equivalent, on each transport. */
    static List<Contender> echoes(Harness harness, String format) {
        List<Contender> contenders = new ArrayList<>(harness.onEachTransport(on -> Contender.echo(on, format)));
        contenders.addAll(harness.onEachTransport(on -> Contender.netty(on, format)));
        return contenders;
    }

    static Load load(int connections, Format format, int size, int inFlight) {
        return Clients.closedLoop(connections, Dialer.plain(), new Script(format, size, inFlight));
    }

    private static List<Contender> withFused(Harness harness, String format) {
        List<Contender> contenders = new ArrayList<>(echoes(harness, format));
        contenders.addAll(harness.onEachTransport(
                on -> Contender.netty(on, "fused-" + format).named("Netty fused")));
        return contenders;
    }

    private static List<Contender> both(Harness harness, String... args) {
        List<Contender> contenders = new ArrayList<>(harness.onEachTransport(on -> Contender.gyre(on, args)));
        contenders.addAll(harness.onEachTransport(on -> Contender.netty(on, args)));
        return contenders;
    }

    /** Netty sends a run as one unit only if its handler joins it, so it runs both with and without such a handler. */
    private static List<Row> udp(Harness harness, int bytes) throws IOException, InterruptedException {
        List<Contender> contenders = new ArrayList<>(harness.onEachTransport(on -> Contender.gyre(on, "udp")));
        contenders.addAll(harness.onEachTransport(on -> Contender.nettyUdp("Netty", on, "single")));
        for (String transport : harness.transports()) {
            if (!transport.equals("nio")) {
                contenders.add(Contender.nettyUdp("Netty joined", transport, "joined"));
            }
        }
        return compare(harness, contenders, new Bursts(4, 32, bytes));
    }

    private static List<Row> keptFrames(Harness harness) throws IOException, InterruptedException {
        List<Contender> contenders = new ArrayList<>(harness.onEachTransport(on -> Contender.gyre(on, "frames-kept")));
        contenders.addAll(harness.onEachTransport(on -> Contender.netty(on, "frames")));
        return compare(harness, contenders, load(64, Format.FRAMES, 32, 64));
    }

    private static List<Row> twoLoops(Harness harness, String pipeline) throws IOException, InterruptedException {
        List<Contender> contenders = new ArrayList<>(harness.onEachTransport(
                on -> Contender.gyre(on, "pair", pipeline).onEveryCore()));
        contenders.addAll(harness.onEachTransport(
                on -> Contender.nettyOnTwoLoops(on, pipeline).onEveryCore()));
        return compare(harness, contenders, load(64, Format.LINES, 32, 64));
    }

    private static List<Row> bridge(Harness harness) throws IOException, InterruptedException {
        List<Contender> contenders = new ArrayList<>(harness.onEachTransport(on -> Contender.bridge(on, "raw")));
        contenders.addAll(harness.onEachTransport(on -> Contender.netty(on, "raw")));
        return compare(harness, contenders, load(128, Format.RAW, 64, 1));
    }

    /** Its rounds are not sliced, as the connections to all the servers at once would pass the limit on descriptors. */
    private static List<Row> crowd(Harness harness) throws IOException, InterruptedException {
        Load load = load(10_000, Format.RAW, 64, 1);
        return harness.warm(echoes(harness, "raw"), CPU, (server, length) -> figures(Reading.of(load, server, length)));
    }

    private static Function<Dialer, Load> echoing(int connections, int size) {
        return dialer -> Clients.closedLoop(connections, dialer, new Script(Format.RAW, size, 1));
    }

    private static List<Row> tls(Harness harness, String engine, String format, Function<Dialer, Load> load)
            throws IOException, InterruptedException {
        Path directory = Files.createTempDirectory("gyre-bench");
        Path store = directory.resolve("localhost.p12");
        directory.toFile().deleteOnExit();
        store.toFile().deleteOnExit();
        SelfSigned.create(store);
        Dialer dialer = Dialer.tls(SelfSigned.contexts(store));
        List<String> options = new ArrayList<>(SelfSigned.echoOptions(store));
        if (harness.baseline() == null) {
            // An earlier Gyre may lack the option, so in that comparison each takes its default engine.
            options.addAll(List.of("--tls-engine", engine));
        }
        List<Contender> contenders = new ArrayList<>(
                harness.onEachTransport(on -> Contender.echo(on, format).withArgs(options)));
        contenders.addAll(harness.onEachTransport(on -> Contender.netty(on, format, store.toString(), engine)));
        return harness.paired(contenders, CPU, MOST_TLS_PASSES, load.apply(dialer), EchoWorkloads::figures);
    }

    static Workload messages(String name, String description, Workload.Method method) {
        List<Metric> metrics = List.of(
                CPU, Metric.rate("messages/s", ""), Metric.cost("busy", "%"), Metric.cost("heap per message", "B"));
        return new Workload(name, description, metrics, true, method);
    }

    static List<Row> compare(Harness harness, List<Contender> contenders, Load load)
            throws IOException, InterruptedException {
        return harness.paired(contenders, CPU, Harness.MOST_PASSES, load, EchoWorkloads::figures);
    }

    private static double[] figures(Reading reading) {
        return new double[] {reading.cpuNanosEach(), reading.perSecond(), reading.busyPercent(), reading.heapBytesEach()
        };
    }
}
