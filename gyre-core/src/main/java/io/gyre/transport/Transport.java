package io.gyre.transport;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.Network;
import io.gyre.transport.internal.Networks;
import io.gyre.transport.nio.NioNetwork;
import java.io.IOException;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The system calls that a group's loops use. A transport holds no resources, and any thread may use it.
 *
 * <p>Every transport behaves the same to a channel. They differ in speed, in where they run, and in a few socket
 * options.
 */
public final class Transport {
    static {
        Networks.install(new Networks.TransportAccess() {
            @Override
            public Network network(Transport transport) {
                return transport.network;
            }

            @Override
            public Transport transport(Network network) {
                return new Transport(network, List.of());
            }

            @Override
            public @Nullable Transport fallback(Transport failed, IOException cause) {
                if (failed.pick == null) {
                    return null;
                }
                List<Status> passedOver = new ArrayList<>(failed.passedOver);
                passedOver.add(unavailable(failed.pick, cause));
                return autoAfter(passedOver);
            }
        });
    }

    /**
     * What is known of one transport on this machine. Any thread may use it.
     *
     * @param name what {@link #named} takes
     * @param available whether {@link #named} succeeds
     * @param reason one line: the cause and the remedy if it is unavailable or was passed over, else a note or nothing
     */
    public record Status(String name, boolean available, String reason) {
        /** For example {@code epoll: available}. */
        @Override
        public String toString() {
            return name + (available ? ": available" : ": unavailable") + (reason.isEmpty() ? "" : ": " + reason);
        }
    }

    private final Network network;
    private final List<Status> passedOver;

    /** What {@link #auto()} picked, if there is something to fall back to. */
    private final @Nullable Candidate pick;

    private Transport(Network network, List<Status> passedOver) {
        this(network, passedOver, null);
    }

    private Transport(Network network, List<Status> passedOver, @Nullable Candidate pick) {
        this.network = network;
        this.passedOver = passedOver;
        this.pick = pick;
    }

    /**
     * The first of io_uring, epoll and NIO that works here. It tries the real system calls each time. Unless the JVM
     * was started with {@code --enable-native-access} for Gyre, it takes NIO, so that the JVM prints no warning. A
     * group that cannot build all its loops on it moves on to the next, and its own transport says why.
     */
    public static Transport auto() {
        return autoAfter(new ArrayList<>());
    }

    private static Transport autoAfter(List<Status> passedOver) {
        for (Candidate candidate : Candidate.PREFERRED.subList(passedOver.size(), Candidate.PREFERRED.size())) {
            try {
                candidate.requireQuietAccess();
                return new Transport(candidate.probe(), List.copyOf(passedOver), candidate);
            } catch (IOException e) {
                passedOver.add(unavailable(candidate, e));
            }
        }
        return new Transport(new NioNetwork(), List.copyOf(passedOver));
    }

    /**
     * The transport of this name, with no falling back: {@code io_uring}, {@code epoll}, {@code kqueue} or {@code nio}.
     * The name {@code auto} stands for {@link #auto()}.
     *
     * @throws IllegalArgumentException if there is no such transport
     * @throws UnsupportedOperationException if it does not work here, with the cause and the remedy in one line
     */
    public static Transport named(String name) {
        if (name.equals("auto")) {
            return auto();
        }
        try {
            return new Transport(Candidate.named(name).probe(), List.of());
        } catch (IOException e) {
            throw new UnsupportedOperationException("the " + name + " transport is unavailable: " + e.getMessage(), e);
        }
    }

    /** NIO on this provider's selectors and channels. A selector is replaced after 512 premature returns in a row. */
    public static Transport nio(SelectorProvider provider) {
        return nio(provider, NioNetwork.DEFAULT_REBUILD_THRESHOLD);
    }

    /**
     * NIO on this provider's selectors and channels.
     *
     * @param rebuildThreshold how many times in a row a selector may return early with nothing, before its channels
     *     move to a new one; 0 for never
     */
    public static Transport nio(SelectorProvider provider, int rebuildThreshold) {
        if (rebuildThreshold < 0) {
            throw new IllegalArgumentException("the rebuild threshold must not be negative: " + rebuildThreshold);
        }
        return new Transport(new NioNetwork(requireNonNull(provider, "provider"), rebuildThreshold), List.of());
    }

    /** Tries every transport. Like {@link #named}, it makes native calls even if the JVM will warn of them. */
    public static List<Status> probeAll() {
        List<Status> all = new ArrayList<>();
        for (Candidate candidate : Candidate.values()) {
            try {
                candidate.probe();
                all.add(new Status(candidate.label, true, candidate.note));
            } catch (IOException e) {
                all.add(unavailable(candidate, e));
            }
        }
        return List.copyOf(all);
    }

    private static Status unavailable(Candidate candidate, IOException cause) {
        return new Status(candidate.label, false, String.valueOf(cause.getMessage()));
    }

    /** The name, such as {@code epoll}. */
    public String name() {
        return network.name();
    }

    /** The transports that {@link #auto()} would rather have taken than this one, and why it did not. */
    public List<Status> passedOver() {
        return passedOver;
    }

    /** The name. */
    @Override
    public String toString() {
        return name();
    }
}
