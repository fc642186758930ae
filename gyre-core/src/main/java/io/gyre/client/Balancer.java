package io.gyre.client;

import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Chooses a connection for work, and a loop for a connection. Both choices favour the caller's loop, up to a point. */
final class Balancer<C> {
    /** How many more calls a connection on the caller's loop may have than another, and still be chosen. */
    private static final int LOCAL_ADVANTAGE = 32;

    private final EventLoopGroup group;
    private final ConnectionKind<C> kind;
    private final int fairShare;

    Balancer(EventLoopGroup group, int maxConnections, ConnectionKind<C> kind) {
        this.group = group;
        this.kind = kind;
        fairShare = Math.ceilDiv(maxConnections, group.size());
    }

    /**
     * Reserves weight on the least loaded connection that has room, or returns null. A tie goes to the oldest, so that
     * light use leaves the others idle, and they are closed.
     */
    @Nullable
    Pooled<C> reserve(List<Pooled<C>> connections, int weight, @Nullable EventLoop caller) {
        while (true) {
            Pooled<C> best = null;
            int bestLoad = 0;
            int bestCost = Integer.MAX_VALUE;
            for (int i = 0; i < connections.size() && bestCost > 0; i++) {
                Pooled<C> candidate = connections.get(i);
                int load = candidate.load();
                int cost = load + surcharge(candidate, caller);
                if (load + weight <= kind.capacity()
                        && cost < bestCost
                        && candidate.channel().isOpen()) {
                    best = candidate;
                    bestLoad = load;
                    bestCost = cost;
                }
            }
            if (best == null || best.tryReserve(bestLoad, weight)) {
                return best;
            }
        }
    }

    /** A connection that is held up looks unused, as its call has ended, but is the last that anybody would want. */
    private int surcharge(Pooled<C> connection, @Nullable EventLoop caller) {
        if (kind.isHeldUp().test(connection.connection())) {
            return kind.capacity() + LOCAL_ADVANTAGE;
        }
        return caller == null || connection.loop() == caller ? 0 : LOCAL_ADVANTAGE;
    }

    /** Whether another connection would have served better: the chosen one is busy, or the caller's loop has none. */
    boolean wantsAnother(List<Pooled<C>> connections, Pooled<C> chosen, int weight, @Nullable EventLoop caller) {
        return chosen.load() > weight
                || kind.isHeldUp().test(chosen.connection())
                || (caller != null
                        && caller != chosen.loop()
                        && caller.parent() == group
                        && connections.stream().noneMatch(connection -> connection.loop() == caller));
    }

    /** The caller's loop until that has its share of the maximum, and then the loop with the fewest connections. */
    EventLoop place(@Nullable EventLoop caller, ToIntFunction<EventLoop> connectionsOn) {
        if (caller != null
                && caller.parent() == group
                && !caller.isShuttingDown()
                && connectionsOn.applyAsInt(caller) < fairShare) {
            return caller;
        }
        // The group's own choice wins a tie, so that many small pools do not all begin on its first loop.
        EventLoop best = group.next();
        for (EventLoop loop : group) {
            if (!loop.isShuttingDown() && connectionsOn.applyAsInt(loop) < connectionsOn.applyAsInt(best)) {
                best = loop;
            }
        }
        return best;
    }
}
