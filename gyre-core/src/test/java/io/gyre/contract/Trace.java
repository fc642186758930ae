package io.gyre.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** What callbacks saw, for a test to take in order. It waits only through futures, so it works in a simulation too. */
public final class Trace {
    private final EventLoop loop;
    private final ArrayDeque<Object> entries = new ArrayDeque<>();
    private Promise<Object> taker;

    /** The loop times the waits, so it has to outlast them. */
    public Trace(EventLoop loop) {
        this.loop = loop;
    }

    public synchronized void add(Object entry) {
        if (taker == null || !taker.succeed(entry)) {
            entries.add(entry);
        }
        taker = null;
    }

    /** Takes the next entry, and waits for it if need be. */
    public Object next() throws IOException, InterruptedException {
        Promise<Object> next;
        synchronized (this) {
            if (!entries.isEmpty()) {
                return entries.remove();
            }
            next = loop.newPromise();
            taker = next;
        }
        return next.orTimeout(Rig.PATIENCE).sync();
    }

    /** Takes as many entries as are given, which they must equal. */
    public void expect(Object... expected) throws IOException, InterruptedException {
        for (int i = 0; i < expected.length; i++) {
            assertEquals(expected[i], next(), "entry " + i);
        }
    }

    /** Fails if an entry has not been taken. */
    public synchronized void expectNothing() {
        assertEquals(List.of(), new ArrayList<>(entries));
    }
}
