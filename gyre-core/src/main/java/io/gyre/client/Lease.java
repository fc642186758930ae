package io.gyre.client;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The sole use of one pooled connection, until {@link #close()}, {@link #retire()}, {@link #detach()} or
 * {@link #abort}. Every lease must be ended by one of them, even if its connection has closed; the first counts, and
 * later ones do nothing. Any thread may call any method, and none blocks.
 *
 * @param <C> the connection
 */
public final class Lease<C> implements AutoCloseable {
    private final Pooled<C> pooled;
    private final int weight;
    private final boolean reused;
    private final AtomicBoolean ended = new AtomicBoolean();

    Lease(Pooled<C> pooled, int weight) {
        this.pooled = pooled;
        this.weight = weight;
        reused = !pooled.isNew();
    }

    /**
     * {@return the connection} Do not keep it beyond the lease.
     *
     * @throws IllegalStateException if the lease has ended
     */
    public C connection() {
        if (ended.get()) {
            throw new IllegalStateException("the lease has ended, and its connection may have another user");
        }
        return pooled.connection();
    }

    /**
     * {@return whether the connection had been used, or had lain in the pool} A server may close such a one just as it
     * is lent, and a request that fails for that reason is worth one more try.
     */
    public boolean isReused() {
        return reused;
    }

    /** Gives the connection back for others to use. If it has closed, the pool drops it. */
    @Override
    public void close() {
        if (ended.compareAndSet(false, true)) {
            if (pooled.channel().isOpen()) {
                pooled.prove();
            }
            pooled.release(weight);
        }
    }

    /** Closes a connection that has done its work and cannot be used again. The pool may replace it at once. */
    public void retire() {
        if (ended.compareAndSet(false, true)) {
            pooled.prove();
            pooled.retire();
            pooled.release(weight);
        }
    }

    /**
     * Takes the connection out of the pool and leaves it open, as after a switch of protocol. The pool may replace it
     * at once, and never closes it or waits for it.
     */
    public void detach() {
        if (ended.compareAndSet(false, true)) {
            pooled.prove();
            pooled.detach();
        }
    }

    /** Aborts a connection that has failed, or is in an unknown state. If it never worked, the pool backs off. */
    public void abort(Throwable cause) {
        requireNonNull(cause, "cause");
        if (ended.compareAndSet(false, true)) {
            pooled.channel().abort(cause);
            pooled.retire();
            pooled.release(weight);
        }
    }
}
