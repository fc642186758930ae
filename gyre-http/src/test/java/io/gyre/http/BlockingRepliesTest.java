package io.gyre.http;

import static io.gyre.http.Served.get;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** Blocking replies whose clients reset their connections. */
class BlockingRepliesTest {
    private final BlockingQueue<Exchange> exchanges = new LinkedBlockingQueue<>();

    @Test
    void oneThatWaitsIsDroppedAndOneThatRunsHasItsBodyDiscarded() throws Exception {
        List<String> ran = new CopyOnWriteArrayList<>();
        var running = new CountDownLatch(1);
        var mayFinish = new CountDownLatch(1);
        try (var group = EventLoopGroup.builder().threads(1).maxBlockingCalls(1).build()) {
            BodyWriter writer = Body.writer(group.next());
            HttpServer http = HttpServer.of((request, exchange) -> {
                exchanges.add(exchange);
                return Reply.blocking(() -> {
                    ran.add(request.path());
                    running.countDown();
                    mayFinish.await();
                    return Response.of(200).withBody(writer.body());
                });
            });
            SocketAddress address = new ServerBootstrap()
                    .group(group)
                    .childPipeline(http::serve)
                    .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                    .sync()
                    .localAddress();

            askAndReset(address, "/runs", running);
            askAndReset(address, "/waits", running);
            mayFinish.countDown();
            group.next().blocking(() -> ran.add("last")).sync();

            assertThat(ran).containsExactly("/runs", "last");
            assertThat(writer.whenConsumed()
                            .toCompletableFuture()
                            .handle((_, cause) -> cause)
                            .get())
                    .hasMessageContaining("discarded");
        }
    }

    private void askAndReset(SocketAddress address, String path, CountDownLatch first) throws Exception {
        Exchange exchange;
        try (var socket = new Socket()) {
            socket.connect(address);
            socket.setSoLinger(true, 0);
            socket.getOutputStream().write(get(path).getBytes(ISO_8859_1));
            exchange = exchanges.take();
            first.await();
        }
        exchange.whenGone().sync();
    }
}
