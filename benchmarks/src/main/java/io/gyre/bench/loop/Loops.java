package io.gyre.bench.loop;

import io.gyre.bench.server.GyreServer;
import io.gyre.bench.server.NettyServer;
import java.io.IOException;
import java.util.concurrent.ScheduledExecutorService;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/**
 * Makes loops of the library under test. Both are ScheduledExecutorServices, so both run the same benchmark code.
 *
 * <p>They end with the fork. A shutdown would count as the last iteration's garbage, and that of Netty's io_uring loop
 * now and then aborts the JVM in the C allocator.
 */
@State(Scope.Benchmark)
public class Loops {
    @Param({"Gyre", "Netty"})
    public String library = "Gyre";

    @Param({"nio", "epoll", "io_uring"})
    public String transport = "nio";

    ScheduledExecutorService newLoop() {
        return library.equals("Gyre") ? gyre().next() : netty().next();
    }

    /** Starts an echo server on a new loop, and returns its port. */
    int serve(String pipeline) throws IOException, InterruptedException {
        return library.equals("Gyre")
                ? GyreServer.serve(gyre(), pipeline).port()
                : NettyServer.serve(netty(), transport, pipeline);
    }

    private io.gyre.loop.EventLoopGroup gyre() {
        return GyreServer.oneLoop(transport)
                .threadFactory(Thread.ofPlatform().daemon().factory())
                .build();
    }

    private io.netty.channel.EventLoopGroup netty() {
        return NettyServer.group(transport, true);
    }
}
