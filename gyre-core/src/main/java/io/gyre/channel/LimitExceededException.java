package io.gyre.channel;

import java.io.IOException;

/** Something grew past its limit, which closes that channel alone. Any thread may use it. */
public final class LimitExceededException extends IOException {
    private static final long serialVersionUID = 1;

    /** The limit's name. */
    private final String limit;

    /**
     * Creates the error.
     *
     * @param what what grew, such as "a line"
     * @param limit the name of the setting, such as "maxFrameBytes"
     */
    public LimitExceededException(String what, long size, String limit, long value) {
        super(what + " reached " + size + ", over the limit " + limit + " = " + value);
        this.limit = limit;
    }

    /** {@return the name of the setting that was exceeded} */
    public String limit() {
        return limit;
    }
}
