package io.gyre.bench;

import io.gyre.bench.load.Format;
import io.gyre.bench.load.Load;
import io.gyre.bench.report.Row;
import io.gyre.bench.server.HaProxy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The workloads in which the measured process is a TCP proxy. The echo behind it runs on the harness's core. */
final class ProxyWorkloads {
    private ProxyWorkloads() {}

    static List<Workload> all() {
        return List.of(
                EchoWorkloads.messages(
                        "proxy",
                        "As pingpong, through gyre proxy, its twin in Netty, and HAProxy with splicing on.",
                        harness -> compare(harness, EchoWorkloads.load(128, Format.RAW, 64, 1))),
                EchoWorkloads.messages(
                        "proxy-bulk",
                        "As bulk, through the same proxies.",
                        harness -> compare(harness, EchoWorkloads.load(8, Format.RAW, 256 * 1024, 1))));
    }

    private static List<Row> compare(Harness harness, Load load) throws IOException, InterruptedException {
        try (Child echo = harness.startBeside(
                io.gyre.cli.Main.class, "echo", "--threads", "1", "--port", "0", "--format", "raw")) {
            String port = Integer.toString(echo.address().getPort());
            List<Contender> contenders = new ArrayList<>(harness.onEachTransport(on -> Contender.proxy(on, port)));
            contenders.addAll(harness.onEachTransport(on -> Contender.netty(on, "proxy:" + port)));
            contenders.add(new Contender("HAProxy", "epoll", List.of(), HaProxy.class, List.of(port), true));
            return EchoWorkloads.compare(harness, contenders, load);
        }
    }
}
