package io.gyre.loop;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Records what its loop tells it. */
final class FakeMember extends LoopMember {
    final List<String> calls = new CopyOnWriteArrayList<>();
    volatile Throwable abortCause;
    Runnable onFlush = () -> {};
    Runnable onAbort = () -> {};
    private final LoopCore core;

    FakeMember(LoopCore core) {
        this.core = core;
    }

    void join() {
        core.add(this);
    }

    void leave() {
        core.remove(this);
    }

    @Override
    protected void flush() {
        calls.add("flush");
        onFlush.run();
    }

    @Override
    protected void shutdown() {
        calls.add("shutdown");
    }

    @Override
    protected void abandon(Throwable cause) {
        calls.add("abort");
        abortCause = cause;
        onAbort.run();
    }

    @Override
    protected void forceClosed() {
        calls.add("forceClosed");
        leave();
    }
}
