package io.gyre.examples.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

class MetricsReporterTest {
    @Test
    void everyBatchArrivesWholeOnOneConnection() throws Exception {
        BlockingQueue<List<String>> pairs = new LinkedBlockingQueue<>();
        try (var group = EventLoopGroup.of(2)) {
            Server collector = new ServerBootstrap()
                    .group(group)
                    .childPipeline(pipeline -> {
                        List<String> pair = new ArrayList<>();
                        return pipeline.add(Codecs.lines()).handle((_, line) -> {
                            pair.add(line);
                            if (pair.size() == 2) {
                                pairs.add(List.copyOf(pair));
                                pair.clear();
                            }
                        });
                    })
                    .bind("127.0.0.1", 0)
                    .sync();
            List<List<String>> batches = new ArrayList<>();
            try (var reporter = new MetricsReporter(group, "127.0.0.1", collector.port())) {
                for (int i = 0; i < 100; i++) {
                    batches.add(List.of("visits " + i, "errors " + i));
                    reporter.report(batches.getLast());
                }
            }
            while (!batches.isEmpty()) {
                assertThat(batches.remove(pairs.take())).isTrue();
            }
        }
    }
}
