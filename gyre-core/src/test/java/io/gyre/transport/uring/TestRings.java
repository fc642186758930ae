package io.gyre.transport.uring;

import io.gyre.transport.Transport;
import io.gyre.transport.internal.Networks;
import java.io.IOException;
import org.junit.jupiter.api.Assumptions;

/**
 * io_uring transports for tests. Where io_uring does not work, each method skips the calling test and says why, or
 * fails it if {@code gyre.test.requireUring} is true. If {@code gyre.test.uringBefore7} is true, all of them take
 * the precautions that a kernel before 7.0 needs.
 */
public final class TestRings {
    private TestRings() {}

    /** The transport as users get it. */
    public static Transport standard() {
        return Networks.transport(probe());
    }

    /**
     * Rings so small that any traffic fills the submission queue, overflows completions and runs out of buffers. It
     * also takes the precautions that older kernels need.
     */
    public static Transport tiny() {
        probe();
        return Networks.transport(new UringNetwork(new RingSizes(2, 4, 2), true));
    }

    /** Rings of these sizes, each a power of two. */
    public static Transport sized(int submissions, int completions, int buffers) {
        return Networks.transport(probe().withSizes(new RingSizes(submissions, completions, buffers)));
    }

    private static UringNetwork probe() {
        try {
            UringNetwork network = UringNetwork.probe();
            return Boolean.getBoolean("gyre.test.uringBefore7") ? network.asBeforeLinux7() : network;
        } catch (IOException e) {
            if (Boolean.getBoolean("gyre.test.requireUring")) {
                throw new AssertionError("io_uring is required, but " + e.getMessage(), e);
            }
            return Assumptions.abort("io_uring is unavailable: " + e.getMessage());
        }
    }
}
