package io.gyre.sim;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.Driver;
import io.gyre.driver.OpenFile;
import io.gyre.loop.internal.LoopCore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One loop's driver. It also stands in for the loop's thread, by planning a step whenever there is work. */
final class SimDriver implements Driver {
    private static final int SOCKETS_IN_A_TURN = 256;

    private enum State {
        WAITING,
        STEPPING,
        STALLED,
        CLOSED
    }

    final Machine machine;
    final SegmentPool pool;
    final Set<SimSocket<?>> attached = new LinkedHashSet<>();

    private final World world;
    private final SequencedSet<SimSocket<?>> ready = new LinkedHashSet<>();
    private @Nullable LoopCore core;
    private Scheduler.@Nullable Event nextStep;
    private State state = State.WAITING;

    /** Whether the next wait returns no events, as a system call does that a stop signal has interrupted. */
    private boolean interrupted;

    SimDriver(Machine machine, SegmentPool pool) {
        this.machine = machine;
        this.pool = pool;
        world = machine.world;
    }

    void drive(LoopCore loop) {
        core = loop;
    }

    /** Has a socket looked at in the next turn. */
    void ready(SimSocket<?> socket) {
        ready.add(socket);
        stepWithin(0, false);
    }

    void taskArrived() {
        stepWithin(world.clock.spinCost(), true);
    }

    private void stepWithin(long delay, boolean spinning) {
        long lag = world.faults.loopLag;
        if (state != State.WAITING || (nextStep != null && nextStep.time <= world.clock.now() + delay + lag)) {
            return;
        }
        cancelStep();
        nextStep = world.clock.after(delay + world.dice.upTo(lag), () -> step(spinning));
    }

    private void step(boolean spinning) {
        nextStep = null;
        if (machine.isStalled()) {
            state = State.STALLED;
            machine.whenRunning(this::continueAfterStall);
            return;
        }
        LoopCore loop = requireNonNull(core);
        world.clock.spins = spinning && ready.isEmpty() ? world.clock.spins + 1 : 0;
        state = State.STEPPING;
        loop.step();
        if (state == State.CLOSED) {
            return;
        }
        state = State.WAITING;
        long deadline = loop.nextDeadline();
        if (!ready.isEmpty()) {
            stepWithin(0, false);
        } else if (deadline <= world.clock.now()) {
            taskArrived();
        } else if (deadline != LoopCore.NO_DEADLINE) {
            stepWithin(deadline - world.clock.now(), false);
        }
    }

    private void continueAfterStall() {
        state = State.WAITING;
        interrupted = world.dice.chance(0.5);
        stepWithin(0, false);
    }

    private void cancelStep() {
        if (nextStep != null) {
            nextStep.cancel();
            nextStep = null;
        }
    }

    @Override
    public void start() {}

    @Override
    public boolean await(long timeoutNanos) {
        boolean hasEvents = !interrupted && !ready.isEmpty();
        interrupted = false;
        return hasEvents;
    }

    @Override
    public void dispatch() {
        for (int left = Math.min(ready.size(), SOCKETS_IN_A_TURN); left > 0 && machine.isUp(); left--) {
            ready.removeFirst().dispatch();
        }
    }

    @Override
    public void wakeUp() {
        // A simulated loop never sleeps: it is told of tasks through taskArrived.
    }

    @Override
    public OpenFile openFile(Path path) throws IOException {
        return SimFile.open(path);
    }

    @Override
    public void close() {
        state = State.CLOSED;
        cancelStep();
        List.copyOf(attached).forEach(SimSocket::destroy);
        ready.clear();
    }
}
