package io.gyre.transport.uring;

/**
 * How large one loop's rings are. Each is a power of two.
 *
 * @param submissions the entries of the submission queue; a turn that fills it makes a further system call
 * @param completions the entries of the completion queue, no fewer; more wait in the kernel, and end their multishots
 * @param buffers the most receive buffers
 */
record RingSizes(int submissions, int completions, int buffers) {
    /** A socket may need to change both of its standing requests at once. */
    static final int FEWEST_SUBMISSIONS = 2;

    static final int MOST_SUBMISSIONS = 32_768;

    private static final int PAGE = 4096;

    RingSizes {
        if (Integer.bitCount(submissions) != 1
                || Integer.bitCount(completions) != 1
                || Integer.bitCount(buffers) != 1) {
            throw new IllegalArgumentException("ring sizes must be powers of two");
        }
        if (submissions < FEWEST_SUBMISSIONS || completions < submissions) {
            throw new IllegalArgumentException("a ring needs two submissions or more, and as many completions");
        }
    }

    /** Sizes at which two loops for each processor fit well within the usual 8 MiB of locked memory. */
    static RingSizes forProcessors(int processors) {
        // The kernel sizes the table in which it finds a request to cancel by the completion queue.
        return processors <= 24 ? new RingSizes(128, 4096, 256) : new RingSizes(64, 512, 256);
    }

    /** About what the kernel charges to the user's locked memory. */
    long lockedBytes() {
        return pages(submissions * Uapi.SQE_BYTES)
                + pages(completions * Uapi.CQE_BYTES + submissions * Integer.BYTES)
                + pages(buffers * Uapi.BUF_BYTES);
    }

    /** Smaller queues. Once each takes a single page, they stay as they are. */
    RingSizes halved() {
        int fewer = Math.min(submissions, Math.max(submissions / 2, 64));
        return new RingSizes(fewer, Math.min(completions, Math.max(completions / 2, 128)), buffers);
    }

    private static long pages(int bytes) {
        return Math.ceilDiv(bytes, PAGE) * (long) PAGE;
    }
}
