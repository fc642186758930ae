package io.gyre.http.websocket;

import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.loop.EventLoopGroup;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Echoes every case of an Autobahn server on a loopback port, for {@code .ci/autobahn}, which judges the reports. */
final class AutobahnClient {
    private AutobahnClient() {}

    static void main(String[] args) throws Exception {
        String server = "ws://127.0.0.1:" + Integer.parseInt(args[0]);
        try (var group = EventLoopGroup.of(1)) {
            var count = new CompletableFuture<String>();
            run(group, server + "/getCaseCount", (_, message) -> count.complete(((Message.Text) message).text()));
            for (int i = 1; i <= Integer.parseInt(count.resultNow()); i++) {
                run(group, server + "/runCase?agent=gyre&case=" + i, Channel::write);
            }
            run(group, server + "/updateReports?agent=gyre", Channel::write);
        }
    }

    private static void run(EventLoopGroup group, String url, Handler<Message, Message> handler)
            throws IOException, InterruptedException {
        Channel<Message> channel = WebSocket.connect(group, url, pipeline -> pipeline.handle(handler))
                .sync();
        // Many cases are meant to end in a failure.
        Throwable cause = channel.closeFuture()
                .toCompletableFuture()
                .handle((_, error) -> error)
                .join();
        System.out.println(url + ": " + (cause == null ? "closed in order" : cause));
    }
}
