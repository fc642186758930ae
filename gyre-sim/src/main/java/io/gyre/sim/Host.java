package io.gyre.sim;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.EventLoopGroup;
import java.net.InetAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A simulated machine, with a name, an address, its own loopback and Unix domain paths, and its own groups. Only the
 * simulation's thread may use it.
 */
public final class Host {
    private static final int DEFAULT_LOOPS = 2;

    /** What a host runs each time it starts. It is called on the simulation's thread, outside any loop. */
    @FunctionalInterface
    public interface Program {
        /** Starts servers or clients on a new group, and returns. State that it creates is lost in a crash. */
        void start(EventLoopGroup group) throws Exception;
    }

    /** When what the host has sent so far will have left it. */
    long uplinkFreeAt;

    /** When the last datagram that it sent will arrive. */
    long lastDatagramAt;

    private final World world;
    private final String name;
    private final InetAddress address;
    private Machine machine;
    private @Nullable EventLoopGroup group;
    private @Nullable Program program;
    private boolean booting;

    Host(World world, String name, InetAddress address) {
        this.world = world;
        this.name = name;
        this.address = address;
        machine = new Machine(world, this);
    }

    /** {@return the name that resolves to this host} */
    public String name() {
        return name;
    }

    /** {@return its IPv4 address, which a restart keeps} */
    public InetAddress address() {
        return address;
    }

    /** {@return its default group, of two loops} After a restart it is a new one. */
    public EventLoopGroup group() {
        requireUp();
        if (group == null) {
            group = newGroup(EventLoopGroup.builder().threads(DEFAULT_LOOPS));
        }
        return group;
    }

    /**
     * {@return another group on this host} The builder is given a name after the host. Set its number of loops, as the
     * default depends on the real machine.
     */
    public EventLoopGroup newGroup(EventLoopGroup.Builder builder) {
        requireUp();
        return machine.newGroup(builder);
    }

    /** Runs a program on {@link #group()}, now and after every restart. If it throws, the run fails. */
    public Host boot(Program program) {
        requireUp();
        this.program = requireNonNull(program, "program");
        runProgram(program);
        return this;
    }

    private void runProgram(Program toRun) {
        booting = true;
        world.perform(() -> toRun.start(group()));
        booting = false;
        world.clock.throwIfFailed();
    }

    /**
     * Cuts the power. Its groups end at once, their tasks and timers never run, and their futures fail. Peers are told
     * nothing: they meet silence, and a reset after the restart.
     */
    public void crash() {
        world.clock.checkThread();
        if (isUp()) {
            world.trace.add(name, "crashes");
            powerOff(name + " crashed");
        }
    }

    /**
     * Has the host's process stand still from now on, as in a long garbage collection, and returns at once. No loop
     * turns and no blocking call ends, while its kernel goes on accepting, receiving and sending. Afterwards a loop may
     * run its overdue timers before it sees the input that came meanwhile.
     */
    public void stall(Duration duration) {
        requireUp();
        long nanos = Faults.nanos("a stall's length", duration);
        world.clock.after(nanos, machine.stall());
    }

    /** Starts the host afresh, crashing it first if it is up, and runs its program if it has one. */
    public void restart() {
        crash();
        requireRunning();
        world.trace.add(name, "restarts");
        machine = new Machine(world, this);
        group = null;
        world.network.pathsChanged();
        if (program != null) {
            runProgram(program);
        }
    }

    /** {@return false from a crash until the restart} */
    public boolean isUp() {
        return machine.isUp();
    }

    Machine machine() {
        return machine;
    }

    boolean mayCrashAtRandom() {
        return program != null && isUp() && !booting;
    }

    void powerOff(String why) {
        machine.powerOff(why);
    }

    private void requireUp() {
        requireRunning();
        if (!isUp()) {
            throw new IllegalStateException(name + " has crashed: restart it first");
        }
    }

    private void requireRunning() {
        world.clock.checkThread();
        if (world.ended) {
            throw new IllegalStateException("the simulation has ended");
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
