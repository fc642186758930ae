package io.gyre.bench;

import io.gyre.bench.client.Callers;
import io.gyre.bench.server.GyreServer;
import io.gyre.bench.server.NettyServer;
import io.gyre.bench.server.NettyUdp;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A server or a client to measure, and how to start it. */
record Contender(
        String name,
        String transport,
        List<String> flags,
        Class<?> main,
        List<String> args,
        boolean oneCore,
        String classPath) {
    private static final String OWN_CLASS_PATH = System.getProperty("java.class.path");
    private static final List<String> GYRE_FLAGS = List.of("--sun-misc-unsafe-memory-access=deny");

    Contender(String name, String transport, List<String> flags, Class<?> main, List<String> args, boolean oneCore) {
        this(name, transport, flags, main, args, oneCore, OWN_CLASS_PATH);
    }

    /** The {@code gyre echo} command itself. */
    static Contender echo(String transport, String format) {
        var args = List.of("echo", "--threads", "1", "--port", "0", "--transport", transport, "--format", format);
        return new Contender("Gyre", transport, GYRE_FLAGS, io.gyre.cli.Main.class, args, true);
    }

    /** The {@code gyre proxy} command itself. */
    static Contender proxy(String transport, String port) {
        var args = List.of(
                "proxy",
                "--threads",
                "1",
                "--transport",
                transport,
                "--listen",
                "127.0.0.1:0",
                "--to",
                "127.0.0.1:" + port);
        return new Contender("Gyre", transport, GYRE_FLAGS, io.gyre.cli.Main.class, args, true);
    }

    static Contender gyre(String transport, String... args) {
        return new Contender("Gyre", transport, GYRE_FLAGS, GyreServer.class, join(List.of(transport), args), true);
    }

    static Contender netty(String transport, String... args) {
        return onNetty("Netty", transport, join(List.of("own", transport), args));
    }

    static Contender nettyUdp(String name, String transport, String replies) {
        return new Contender(name, transport, NettyServer.FLAGS, NettyUdp.class, List.of(transport, replies), true);
    }

    static Contender nettyOnTwoLoops(String transport, String pipeline) {
        return onNetty("Netty", transport, List.of("two", transport, pipeline));
    }

    /** Netty's pipeline on Gyre's loop. */
    static Contender bridge(String transport, String pipeline) {
        return onNetty("Gyre's bridge", transport, List.of("bridge", transport, pipeline));
    }

    /** One of {@link Callers}' Redis clients. Lettuce runs on Netty, and gets its flags. */
    static Contender client(String name, String library, String transport, String style, int redisPort) {
        List<String> flags = library.equals("gyre") ? GYRE_FLAGS : NettyServer.FLAGS;
        var args = List.of(library, transport, style, Integer.toString(redisPort));
        return new Contender(name, transport, flags, Callers.class, args, true);
    }

    private static Contender onNetty(String name, String transport, List<String> args) {
        return new Contender(name, transport, NettyServer.FLAGS, NettyServer.class, args, true);
    }

    Contender named(String newName) {
        return new Contender(newName, transport, flags, main, args, oneCore, classPath);
    }

    Contender withFlags(String... more) {
        return new Contender(name, transport, join(flags, more), main, args, oneCore, classPath);
    }

    Contender withArgs(List<String> more) {
        return new Contender(name, transport, flags, main, join(args, more.toArray(String[]::new)), oneCore, classPath);
    }

    /** The same program, from another build of the benchmarks. */
    Contender from(Path jar) {
        return new Contender(name, transport, flags, main, args, oneCore, jar.toString());
    }

    Contender onEveryCore() {
        return new Contender(name, transport, flags, main, args, false, classPath);
    }

    String label() {
        return name + " on " + transport;
    }

    private static List<String> join(List<String> first, String... rest) {
        return Stream.concat(first.stream(), Stream.of(rest)).toList();
    }
}
