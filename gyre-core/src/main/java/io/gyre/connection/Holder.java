package io.gyre.connection;

import io.gyre.buffer.internal.MemoryBudget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A connection that held memory when its loop last weighed it. Any thread may choose among holders. */
record Holder(MemoryGuard guard, Connection connection, long weight) {
    /** The holders to close, and the memory that will still be allocated once they have gone. */
    record Choice(List<Holder> victims, long remaining) {}

    /**
     * Chooses the heaviest holders, as many as bring the memory down to the target, or none if it is within the limit.
     *
     * @param spared the lightest holders are never chosen while they weigh no more than this together. If closing all
     *     the others is not enough, the memory is somebody else's, such as an exempt channel's.
     */
    static Choice choose(List<Holder> holders, long allocated, long limit, long target, long spared) {
        List<Holder> open = new ArrayList<>();
        long openWeight = 0;
        long remaining = allocated;
        for (Holder holder : holders) {
            ConnectionState state = holder.connection.state();
            if (!state.isTerminating()) {
                open.add(holder);
                openWeight += holder.weight;
            } else if (!state.isClosed()) {
                // Its memory is on its way back, so nobody else has to pay for it.
                remaining -= holder.weight;
            }
        }
        int count = 0;
        if (remaining > limit) {
            open.sort(Comparator.comparingLong(Holder::weight).reversed());
            for (; remaining > target && openWeight > spared; count++) {
                remaining -= open.get(count).weight;
                openWeight -= open.get(count).weight;
            }
        }
        return new Choice(open.subList(0, count), remaining);
    }

    /** Aborts the connection, unless it has moved or let most of its memory go since it was weighed. For the loop. */
    boolean shed(MemoryBudget budget, long allocated) {
        if (!connection.inLoop() || connection.state().isTerminating() || connection.weight() < weight / 2) {
            return false;
        }
        String what = "this channel is among the heaviest, with " + weight + " bytes, and the group's buffer memory";
        connection.listener().overLimit(what, allocated, "maxBufferBytes", budget.limit());
        return true;
    }
}
