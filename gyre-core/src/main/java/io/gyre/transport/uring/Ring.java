package io.gyre.transport.uring;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.Driver;
import io.gyre.transport.posix.Errno;
import io.gyre.transport.posix.Libc;
import io.gyre.transport.posix.Scratch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One io_uring instance and its system calls. Any thread may open it; from {@link #enable()} on it has one owner. */
final class Ring {
    // Deferred task running came with Linux 6.1, after all else that this transport needs, so it is the version check.
    private static final int SETUP_FLAGS = Uapi.SETUP_CQSIZE
            | Uapi.SETUP_R_DISABLED
            | Uapi.SETUP_SUBMIT_ALL
            | Uapi.SETUP_TASKRUN_FLAG
            | Uapi.SETUP_SINGLE_ISSUER
            | Uapi.SETUP_DEFER_TASKRUN;

    /** The kernel adds the timeout to its clock, which must not overflow. */
    private static final long LONGEST_WAIT_NANOS = Long.MAX_VALUE / 4;

    private static final int MOST_SKIPPED_ENTERS = 64;
    private static final int TIMESPEC_INDEX = Uapi.GETEVENTS_BYTES;
    private static final int TIMESPEC_BYTES = 16;

    final SubmissionQueue submissions;
    final CompletionQueue completions;

    /** The ring of provided buffers, registered as group 0. */
    final ByteBuffer providedBuffers;

    private final int fd;
    private final List<Mapping> mappings = new ArrayList<>(3);
    private @Nullable Scratch scratch;

    /** What names the ring to {@code io_uring_enter}: its descriptor, or its index once registered. */
    private int handle;

    private int enterFlags;
    private int skipsLeft;

    Ring(RingSizes sizes) throws Refusal {
        try (Scratch setup = new Scratch(Uapi.PARAMS_BYTES)) {
            ByteBuffer params = setup.memory;
            params.putInt(Uapi.PARAMS_FLAGS, SETUP_FLAGS).putInt(Uapi.PARAMS_CQ_ENTRIES, sizes.completions());
            long result = setup.callLong(Libc.SYSCALL, Uapi.SYS_SETUP, sizes.submissions(), setup.address, 0, 0, 0, 0);
            fd = (int) Refusal.check(result, Refusal.SETUP);
            handle = fd;
            // Otherwise the wait counts as iowait, and an idle server looks bound by its disks.
            enterFlags = (params.getInt(Uapi.PARAMS_FEATURES) & Uapi.FEAT_NO_IOWAIT) != 0 ? Uapi.ENTER_NO_IOWAIT : 0;
            try {
                ByteBuffer shared = map(setup, Uapi.OFF_SQ_RING, sharedBytes(params));
                ByteBuffer entries = map(setup, Uapi.OFF_SQES, sizes.submissions() * Uapi.SQE_BYTES);
                submissions = new SubmissionQueue(params, shared, entries);
                completions = new CompletionQueue(params, shared);
                providedBuffers = registerBuffers(setup, sizes.buffers());
                checkEnterIsAllowed(setup);
            } catch (Refusal e) {
                close();
                throw e;
            }
        }
    }

    /** A ring of these sizes, or as much of that as the locked memory allows. */
    static Ring shrunkToFit(RingSizes sizes) throws Refusal {
        try {
            return new Ring(sizes);
        } catch (Refusal e) {
            RingSizes smaller = sizes.halved();
            if (!e.isShortOfMemory() || smaller.lockedBytes() == sizes.lockedBytes()) {
                throw e;
            }
            return shrunkToFit(smaller);
        }
    }

    /** Whether the kernel knows these setup flags. */
    static boolean kernelKnows(int flags) {
        try (Scratch setup = new Scratch(Uapi.PARAMS_BYTES)) {
            setup.memory.putInt(Uapi.PARAMS_FLAGS, flags);
            long result = setup.callLong(Libc.SYSCALL, Uapi.SYS_SETUP, 1, setup.address, 0, 0, 0, 0);
            if (result >= 0) {
                Scratch.closeDescriptor((int) result);
            }
            return result >= 0;
        }
    }

    private static int sharedBytes(ByteBuffer params) {
        return Math.max(
                params.getInt(Uapi.PARAMS_SQ_ARRAY) + params.getInt(Uapi.PARAMS_SQ_ENTRIES) * Integer.BYTES,
                params.getInt(Uapi.PARAMS_CQ_CQES) + params.getInt(Uapi.PARAMS_CQ_ENTRIES) * Uapi.CQE_BYTES);
    }

    private ByteBuffer map(Scratch setup, long offset, int bytes) throws Refusal {
        mappings.add(Mapping.ofRing(setup, fd, offset, bytes));
        return mappings.getLast().memory();
    }

    private ByteBuffer registerBuffers(Scratch setup, int entries) throws Refusal {
        Mapping mapping = Mapping.anonymous(setup, entries * Uapi.BUF_BYTES);
        mappings.add(mapping);
        Scratch.clear(setup.memory, 0, Uapi.BUF_REG_BYTES);
        setup.memory.putLong(Uapi.BUF_REG_RING_ADDR, mapping.address()).putInt(Uapi.BUF_REG_RING_ENTRIES, entries);
        Refusal.check(register(setup, Uapi.REGISTER_PBUF_RING, setup.address, 1), Refusal.REGISTER_BUFFERS);
        return mapping.memory();
    }

    /** A seccomp profile can block each of the three calls. The kernel's own answer is that the ring is disabled. */
    private void checkEnterIsAllowed(Scratch setup) throws Refusal {
        long result = setup.callLong(Libc.SYSCALL, Uapi.SYS_ENTER, fd, 0, 0, 0, 0, 0);
        if (!Errno.EBADFD.is(result)) {
            Refusal.check(result, "io_uring_enter");
        }
    }

    private long register(Scratch caller, int opcode, long argument, int count) {
        return caller.callLong(Libc.SYSCALL, Uapi.SYS_REGISTER, fd, opcode, argument, count, 0, 0);
    }

    /** Makes the calling thread the only one that may use the ring. */
    void enable() throws IOException {
        if (Thread.currentThread().isVirtual()) {
            throw new IOException("an io_uring loop cannot run on a virtual thread, as its ring belongs to one thread"
                    + " of the system; give the group a factory of platform threads");
        }
        try (Scratch once = new Scratch(Uapi.RSRC_UPDATE_BYTES)) {
            Refusal.check(register(once, Uapi.REGISTER_ENABLE_RINGS, 0, 0), "io_uring_register");
            // An index saves each enter the look-up of a descriptor. A thread has few, so it may have to do without.
            once.memory.putInt(Uapi.RSRC_UPDATE_OFFSET, -1).putLong(Uapi.RSRC_UPDATE_DATA, fd);
            if (register(once, Uapi.REGISTER_RING_FDS, once.address, 1) == 1) {
                handle = once.memory.getInt(Uapi.RSRC_UPDATE_OFFSET);
                enterFlags |= Uapi.ENTER_REGISTERED_RING;
            }
        }
        scratch = new Scratch(TIMESPEC_INDEX + TIMESPEC_BYTES);
        scratch.memory.putLong(Uapi.GETEVENTS_TS, scratch.address + TIMESPEC_INDEX);
    }

    /** Whether so many requests can be queued, after submitting the earlier ones if need be. */
    boolean makeRoom(int requests) {
        if (submissions.room() < requests) {
            // It collects nothing, so that no receive runs before the buffers have been replaced. If it fails for
            // good, so will the next enter, which can say so.
            call(0, 0, 0, 0);
        }
        return submissions.room() >= requests;
    }

    /** Submits, has the kernel post what is ready, and waits up to the timeout for so many completions. */
    void enter(long timeoutNanos, int awaited) throws IOException {
        if (timeoutNanos <= 0 && submissions.pending() == 0 && skipsLeft > 0 && !submissions.kernelHasWork()) {
            skipsLeft--;
            return;
        }
        long result;
        if (timeoutNanos <= 0 || timeoutNanos == Driver.FOREVER) {
            result = call(timeoutNanos <= 0 ? 0 : awaited, Uapi.ENTER_GETEVENTS, 0, 0);
        } else {
            Scratch argument = requireNonNull(scratch);
            argument.timespec(TIMESPEC_INDEX, Math.min(timeoutNanos, LONGEST_WAIT_NANOS));
            result = call(awaited, Uapi.ENTER_GETEVENTS | Uapi.ENTER_EXT_ARG, argument.address, Uapi.GETEVENTS_BYTES);
        }
        if (result < 0 && !isTransient(result)) {
            String reason =
                    Errno.EBADR.is(result) ? "the kernel ran out of memory and lost a completion" : Errno.text(result);
            throw new IOException("io_uring_enter failed: " + reason);
        }
        // A kernel may stop after a batch of its deferred work. So its flag, which spares a busy loop the system
        // call, is believed only after an enter that found nothing, and not for long.
        skipsLeft = completions.isEmpty() ? MOST_SKIPPED_ENTERS : 0;
    }

    /** After these, what was not submitted is still queued, and goes with the next call. */
    private static boolean isTransient(long result) {
        return Errno.ETIME.is(result) || Errno.EINTR.is(result) || Errno.EBUSY.is(result) || Errno.EAGAIN.is(result);
    }

    private long call(int awaited, int flags, long argument, int argumentBytes) {
        Scratch caller = requireNonNull(scratch, "the driver has not started, or is closed");
        int count = submissions.publish();
        int all = flags | enterFlags;
        long result =
                caller.callLong(Libc.SYSCALL, Uapi.SYS_ENTER, handle, count, awaited, all, argument, argumentBytes);
        submissions.refresh();
        return result;
    }

    /** Call once. The kernel ends the remaining requests later, in its own time. */
    void close() {
        Scratch caller = scratch;
        if (caller != null) {
            scratch = null;
            if ((enterFlags & Uapi.ENTER_REGISTERED_RING) != 0) {
                // The index would keep the ring alive for as long as the thread.
                Scratch.clear(caller.memory, 0, Uapi.RSRC_UPDATE_BYTES);
                caller.memory.putInt(Uapi.RSRC_UPDATE_OFFSET, handle);
                register(caller, Uapi.UNREGISTER_RING_FDS, caller.address, 1);
            }
            caller.close();
        }
        for (Mapping mapping : mappings) {
            mapping.unmap();
        }
        Scratch.closeDescriptor(fd);
    }
}
