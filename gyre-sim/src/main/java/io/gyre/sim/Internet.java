package io.gyre.sim;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The hosts, their names, and the paths between them. */
final class Internet {
    private static final Pattern NAME = Pattern.compile("(?!localhost$)(?![0-9.]+$)[a-z0-9_.-]+");
    private static final int FIRST_ADDRESS = 0x0A000001; // 10.0.0.1
    private static final long LOCAL_NANOS = 10_000;

    private record Path(Host from, Host to) {}

    private final World world;
    private final Map<String, Host> hosts = new LinkedHashMap<>();
    private final Map<InetAddress, Host> owners = new HashMap<>();
    private final Map<String, List<Host>> names = new HashMap<>();
    private final Set<Path> cuts = new LinkedHashSet<>();
    private List<Runnable> waitingForPath = new ArrayList<>();

    Internet(World world) {
        this.world = world;
    }

    Host host(String name) {
        return hosts.computeIfAbsent(key(name), key -> {
            byte[] bytes =
                    ByteBuffer.allocate(4).putInt(FIRST_ADDRESS + hosts.size()).array();
            Host host = new Host(world, name, named(name, bytes));
            owners.put(host.address(), host);
            names.put(key, List.of(host));
            return host;
        });
    }

    /** An address that knows its name, so that nothing ever asks the real DNS for it. */
    static InetAddress named(String name, byte[] address) {
        try {
            return InetAddress.getByAddress(name, address);
        } catch (UnknownHostException wrongLength) {
            throw new IllegalArgumentException(wrongLength);
        }
    }

    private static String key(String name) {
        String key = name.toLowerCase(Locale.ROOT);
        if (!NAME.matcher(key).matches()) {
            throw new IllegalArgumentException("\"" + name + "\" cannot name a host: use letters, digits, '.', '-' and"
                    + " '_', and neither an address nor localhost");
        }
        return key;
    }

    Collection<Host> hosts() {
        return List.copyOf(hosts.values());
    }

    void alias(String name, List<Host> targets) {
        names.put(key(name), targets);
    }

    List<InetAddress> lookUp(String name) {
        if (name.equalsIgnoreCase("localhost")) {
            return List.of(Addresses.LOOPBACK);
        }
        return names.getOrDefault(name.toLowerCase(Locale.ROOT), List.of()).stream()
                .map(host -> named(name, host.address().getAddress()))
                .toList();
    }

    /** The host that an address leads to, or null. */
    @Nullable
    Host route(Host from, InetAddress address) {
        return address.isLoopbackAddress() ? from : owners.get(address);
    }

    boolean reaches(Host from, Host to) {
        return to.isUp() && (cuts.isEmpty() || !cuts.contains(new Path(from, to)));
    }

    /** How long from now a packet takes. It occupies the sender's link meanwhile. */
    long transit(Host from, Host to, int bytes) {
        Faults faults = world.faults;
        if (from == to) {
            return Math.min(faults.latency, LOCAL_NANOS);
        }
        long now = world.clock.now();
        from.uplinkFreeAt = Math.max(from.uplinkFreeAt, now) + bytes * 1_000_000_000L / faults.bytesPerSecond;
        return from.uplinkFreeAt - now + latency();
    }

    long latency() {
        return world.faults.latency + world.dice.upTo(world.faults.jitter);
    }

    void cut(Host from, Host to) {
        if (cuts.add(new Path(from, to))) {
            world.trace.add("network", "cuts the path from " + from + " to " + to);
        }
    }

    void heal(Host from, Host to) {
        if (cuts.remove(new Path(from, to))) {
            world.trace.add("network", "heals the path from " + from + " to " + to);
            pathsChanged();
        }
    }

    /** Runs something once, when any path may have opened. */
    void awaitPath(Runnable retry) {
        waitingForPath.add(retry);
    }

    void pathsChanged() {
        List<Runnable> waiting = waitingForPath;
        waitingForPath = new ArrayList<>();
        waiting.forEach(Runnable::run);
    }

    @Nullable
    Runnable partitionAtRandom() {
        if (hosts.size() < 2) {
            return null;
        }
        List<Host> candidates = new ArrayList<>(hosts.values());
        Host a = world.dice.oneOf(candidates);
        candidates.remove(a);
        Host b = world.dice.oneOf(candidates);
        // A path that the test has cut is for the test to heal.
        List<Path> paths = Stream.of(new Path(a, b), new Path(b, a))
                .limit(world.dice.chance(0.5) ? 1 : 2)
                .filter(path -> !cuts.contains(path))
                .toList();
        paths.forEach(path -> cut(path.from, path.to));
        return () -> paths.forEach(path -> heal(path.from, path.to));
    }

    @Nullable
    Runnable crashAtRandom() {
        List<Host> candidates =
                hosts.values().stream().filter(Host::mayCrashAtRandom).toList();
        if (candidates.isEmpty()) {
            return null;
        }
        Host victim = world.dice.oneOf(candidates);
        victim.crash();
        return () -> {
            if (!victim.isUp()) {
                victim.restart();
            }
        };
    }

    @Nullable
    Runnable stallAtRandom() {
        List<Host> candidates = hosts.values().stream().filter(Host::isUp).toList();
        return candidates.isEmpty()
                ? null
                : world.dice.oneOf(candidates).machine().stall();
    }

    /** What a run that is stuck may be stuck on. */
    List<String> describe() {
        List<String> lines = new ArrayList<>();
        cuts.forEach(path -> lines.add("the path from " + path.from + " to " + path.to + " is cut"));
        hosts.values().forEach(host -> lines.addAll(host.machine().describe()));
        return lines;
    }
}
