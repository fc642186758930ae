package io.gyre.loop.internal;

/** Work with a future, which must fail if the loop ends before the work is done. */
public interface Abandonable {
    void abandon(Throwable cause);
}
