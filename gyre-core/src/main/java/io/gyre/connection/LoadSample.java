package io.gyre.connection;

import io.gyre.connection.SpreadPlan.Load;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The time that each movable connection of one loop has taken since the sample began. For that loop. */
final class LoadSample {
    // The driver's system calls for a connection happen outside its entries, and so cannot be timed for it. The part of
    // the loop's time that no connection accounts for is shared out by entries and bytes, up to these prices. Any more
    // is taken for the work of tasks and of channels that cannot move.
    private static final long MOST_NANOS_FOR_AN_ENTRY = 5_000;
    private static final long MOST_NANOS_FOR_A_BYTE = 1;

    private static final class Cost {
        private long timedNanos;
        private long mostUntimedNanos;
    }

    /** In a repeatable order. */
    private final Map<Mover, Cost> costs = new LinkedHashMap<>();

    void add(Mover connection, long nanos, long bytes) {
        Cost cost = costs.computeIfAbsent(connection, _ -> new Cost());
        cost.timedNanos += nanos;
        cost.mostUntimedNanos += MOST_NANOS_FOR_AN_ENTRY + bytes * MOST_NANOS_FOR_A_BYTE;
    }

    /** How many connections were active, including those that have closed since. */
    int connections() {
        return costs.size();
    }

    /**
     * The connections that may be moved now. The two ends of a pipe are one load.
     *
     * @param busy the share of the sample's time that the loop was busy
     */
    List<Load<Mover>> loads(double busy, long sampleNanos, long now) {
        long timed = costs.values().stream().mapToLong(cost -> cost.timedNanos).sum();
        long mostUntimed =
                costs.values().stream().mapToLong(cost -> cost.mostUntimedNanos).sum();
        double scale = Math.clamp((busy * sampleNanos - timed) / Math.max(1, mostUntimed), 0.0, 1.0);
        Map<Mover, Double> shares = new LinkedHashMap<>();
        costs.forEach((connection, cost) -> {
            if (connection.isSettledHere() && connection.rest().isOver(now)) {
                Mover partner = connection.partnerHere();
                Mover counted = partner != null && shares.containsKey(partner) ? partner : connection;
                shares.merge(counted, (cost.timedNanos + scale * cost.mostUntimedNanos) / sampleNanos, Double::sum);
            }
        });
        List<Load<Mover>> loads = new ArrayList<>();
        shares.forEach((connection, share) -> loads.add(new Load<>(connection, share)));
        return loads;
    }
}
