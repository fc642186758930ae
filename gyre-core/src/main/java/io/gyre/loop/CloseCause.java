package io.gyre.loop;

/** Why a channel closed, as {@link LoopStats} counts it. Any thread may use it. */
public enum CloseCause {
    /** Either side closed it in order. */
    NORMAL,
    /** The peer reset it. */
    RESET,
    /** A read or a write failed. */
    IO_ERROR,
    /** A timeout passed. */
    TIMEOUT,
    /** It reached a limit on memory or size. */
    LIMIT,
    /** A handler or a stage threw. */
    ERROR,
    /** This side aborted it. */
    ABORTED,
    /** Its loop ended. */
    SHUTDOWN
}
