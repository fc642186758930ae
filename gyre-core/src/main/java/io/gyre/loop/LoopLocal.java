package io.gyre.loop;

import io.gyre.loop.internal.LoopCore;
import java.util.Objects;
import java.util.function.Function;

/**
 * A value of which each loop has its own. Use it in place of a {@link ThreadLocal}, which simulated loops would share.
 * A loop keeps its value until {@link #remove()}, or until the loop ends.
 *
 * @param <T> the value's type
 */
public final class LoopLocal<T> {
    private final Function<? super EventLoop, ? extends T> initial;

    /** Makes a local whose value each loop makes, on that loop, when it first asks. Any thread may call this. */
    public LoopLocal(Function<? super EventLoop, ? extends T> initial) {
        this.initial = Objects.requireNonNull(initial, "initial");
    }

    /**
     * {@return the calling loop's value}
     *
     * @throws IllegalStateException if the caller is not on a loop
     */
    public T get() {
        LoopCore core = core();
        @SuppressWarnings("unchecked") // Only this object stores under its own key.
        T value = (T) core.locals().get(this);
        if (value == null) {
            value = Objects.requireNonNull(initial.apply(core.loop()), "a loop-local's initial value");
            core.locals().put(this, value);
        }
        return value;
    }

    /** Replaces the calling loop's value. Call it on a loop. */
    public void set(T value) {
        core().locals().put(this, Objects.requireNonNull(value, "value"));
    }

    /** Drops the calling loop's value. Call it on a loop. */
    public void remove() {
        core().locals().remove(this);
    }

    private static LoopCore core() {
        LoopCore core = LoopCore.current();
        if (core == null) {
            throw new IllegalStateException("a loop-local value exists only on a loop, and "
                    + Thread.currentThread().getName() + " is not running one");
        }
        return core;
    }
}
