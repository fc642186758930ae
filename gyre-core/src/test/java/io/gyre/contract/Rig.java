package io.gyre.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Initializer;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.internal.LoopCore;
import io.gyre.transport.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.logging.Filter;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * One test's groups, servers and peers, on one transport and on loopback. Closing it closes them all, and fails if
 * pooled memory or a descriptor was left behind. Get one from {@link OnEachTransport}.
 */
public final class Rig implements AutoCloseable {
    /** The longest wait for something that should happen at once. */
    public static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("gyre.test.patience", 20));

    public static final String HOST = "127.0.0.1";

    /** A socket buffer that a test can fill quickly. */
    public static final int SMALL_BUFFER = 16 * 1024;

    private final Transport transport;
    private final Set<String> descriptors = Descriptors.open();
    private final List<EventLoopGroup> groups = new ArrayList<>();
    private final List<Closeable> sockets = new CopyOnWriteArrayList<>();
    private final List<LogRecord> logged = new CopyOnWriteArrayList<>();
    private final Logger logger = Logger.getLogger("io.gyre");
    private final Filter earlierFilter = logger.getFilter();
    private EventLoopGroup group;

    public Rig(Transport transport) {
        this.transport = transport;
        logger.setFilter(entry -> {
            logged.add(entry);
            return false;
        });
    }

    public Transport transport() {
        return transport;
    }

    /** The default group, of one loop. */
    public EventLoopGroup group() {
        if (group == null) {
            group = newGroup(1);
        }
        return group;
    }

    /** The default group's loop. */
    public EventLoop loop() {
        return group().iterator().next();
    }

    public EventLoopGroup newGroup(int threads) {
        return newGroup(builder -> builder.threads(threads));
    }

    /** Another group: of one loop, on this transport and with no watchdog, unless the settings say otherwise. */
    public EventLoopGroup newGroup(UnaryOperator<EventLoopGroup.Builder> settings) {
        var builder = EventLoopGroup.builder().threads(1).transport(transport).watchdog(Duration.ZERO);
        groups.add(settings.apply(builder).build());
        return groups.getLast();
    }

    /** A server's bootstrap on the default group. */
    public ServerBootstrap server() {
        return new ServerBootstrap().group(group());
    }

    /** Like {@link #server()}, with so small a send buffer that writes to a narrow peer soon queue. */
    public ServerBootstrap narrowServer() {
        return server().childOption(StandardSocketOptions.SO_SNDBUF, SMALL_BUFFER);
    }

    /** A client's bootstrap on the default group. */
    public Bootstrap client() {
        return new Bootstrap().group(group());
    }

    /** Starts a server on the default group and a free port. */
    public <W> Server serve(Initializer<Buffer, Buffer, W> pipeline) throws IOException, InterruptedException {
        return bind(server().childPipeline(pipeline));
    }

    /** Starts a server on a free port. */
    public Server bind(ServerBootstrap bootstrap) throws IOException, InterruptedException {
        return await(bootstrap.bind(HOST, 0));
    }

    public Peer connect(Server server) throws IOException {
        return connect(server.localAddress());
    }

    public Peer connect(SocketAddress address) throws IOException {
        return new Peer(own(SocketChannel.open(address)));
    }

    /** Connects a peer whose socket buffers are small, so that it soon stalls a sender if it does not read. */
    public Peer connectNarrow(Server server) throws IOException {
        SocketChannel socket = own(SocketChannel.open());
        socket.setOption(StandardSocketOptions.SO_RCVBUF, SMALL_BUFFER);
        socket.setOption(StandardSocketOptions.SO_SNDBUF, SMALL_BUFFER);
        socket.connect(server.localAddress());
        return new Peer(socket);
    }

    /** A JDK listener on a free port, for a Gyre client to connect to. */
    public ServerSocketChannel listen() throws IOException {
        return own(ServerSocketChannel.open()).bind(new InetSocketAddress(InetAddress.ofLiteral(HOST), 0));
    }

    /** Connects to a listener that is not accepting until a connect hangs, and returns how many got through. */
    public int fillBacklog(SocketAddress listener) throws IOException {
        for (int count = 0; count < 64; count++) {
            SocketChannel socket = own(SocketChannel.open());
            try {
                socket.socket().connect(listener, 100);
            } catch (SocketTimeoutException full) {
                return count;
            }
        }
        return fail("the backlog of " + listener + " never filled");
    }

    public Peer accept(ServerSocketChannel listener) throws IOException {
        return new Peer(own(listener.accept()));
    }

    /** Has something closed after the test, before the groups. */
    public <T extends Closeable> T own(T socket) {
        sockets.add(socket);
        return socket;
    }

    /** What Gyre has logged during this test. None of it is printed. */
    public List<LogRecord> logged() {
        return List.copyOf(logged);
    }

    /** Runs a peer's blocking work on a thread of its own. */
    public static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    /** Waits for a future as {@code sync()} does, but not for ever. */
    public static <T> T await(LoopFuture<T> future) throws IOException, InterruptedException {
        var done = new CompletableFuture<Boolean>();
        future.addListener(_ -> done.complete(true));
        if (!done.completeOnTimeout(false, PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join()) {
            fail("gave up waiting for " + future);
        }
        return future.sync();
    }

    /** Waits for a state that no event announces. */
    public static void until(String what, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                fail("gave up waiting until " + what);
            }
            LockSupport.parkNanos(200_000);
        }
    }

    /** Waits until a loop's thread uses no processor time at all for a while, which one that spins never does. */
    public static void expectIdle(EventLoop loop) {
        long thread = onLoop(LoopCore.of(loop), () -> Thread.currentThread().threadId());
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        until(loop + " sleeps", () -> {
            long before = threads.getThreadCpuTime(thread);
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
            return threads.getThreadCpuTime(thread) == before;
        });
    }

    /** The pooled memory that a loop's connections hold. */
    public static long pooledBytes(EventLoop loop) {
        LoopCore core = LoopCore.of(loop);
        return onLoop(core, () -> core.pool().usedBytes() - core.driver().reservedBytes());
    }

    private static <T> T onLoop(LoopCore core, Callable<T> question) {
        FutureTask<T> answer = new FutureTask<>(question);
        if (!core.post(answer)) {
            until(core + " has ended", core.loop()::isTerminated);
            answer.run();
        }
        until(core + " has answered", answer::isDone);
        return answer.resultNow();
    }

    @Override
    public void close() throws IOException {
        List<LoopCore> cores = new ArrayList<>();
        groups.forEach(each -> each.forEach(loop -> cores.add(LoopCore.of(loop))));
        // The loops are kept running for the checks, as closing a driver would hide a socket that was forgotten.
        cores.forEach(LoopCore::hold);
        try {
            for (Closeable socket : sockets) {
                socket.close();
            }
            groups.forEach(each -> each.shutdownGracefully(Duration.ZERO, PATIENCE.multipliedBy(2)));
            for (LoopCore core : cores) {
                until(
                        core + " has closed its channels",
                        () -> onLoop(core, core::members).isEmpty());
                assertEquals(0, pooledBytes(core.loop()), "pooled bytes that " + core + " has leaked");
            }
            assertEquals(Set.of(), Descriptors.socketsSince(descriptors), "leaked sockets");
        } finally {
            cores.forEach(LoopCore::release);
            groups.forEach(each -> each.shutdownGracefully(Duration.ZERO, Duration.ZERO));
            groups.forEach(each -> until(each + " has ended", each::isTerminated));
            logger.setFilter(earlierFilter);
        }
        assertEquals(Set.of(), Descriptors.since(descriptors), "leaked descriptors");
    }
}
