package io.gyre.cli;

import io.gyre.loop.EventLoopGroup;
import io.gyre.transport.Transport;

/** A server's loops, all on one transport. A single worker is its own boss. */
record Groups(EventLoopGroup boss, EventLoopGroup workers) implements AutoCloseable {
    /** With {@code auto}, either group may have to move on to a later transport, and then the other follows it. */
    static Groups build(EventLoopGroup.Builder forBoss, EventLoopGroup.Builder forWorkers, Transport transport) {
        EventLoopGroup workers = forWorkers.transport(transport).build();
        EventLoopGroup boss;
        try {
            boss = workers.size() == 1
                    ? workers
                    : forBoss.transport(workers.transport()).build();
        } catch (RuntimeException e) {
            workers.close();
            throw e;
        }
        var groups = new Groups(boss, workers);
        if (boss.transport().name().equals(workers.transport().name())) {
            return groups;
        }
        groups.close();
        return build(forBoss, forWorkers, boss.transport());
    }

    @Override
    public void close() {
        boss.close();
        workers.close();
    }
}
