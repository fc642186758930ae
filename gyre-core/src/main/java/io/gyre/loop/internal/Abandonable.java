package io.gyre.loop.internal;

/** Work with a future, which must fail if the loop cannot see the work through. */
public interface Abandonable {
    void abandon(Throwable cause);
}
