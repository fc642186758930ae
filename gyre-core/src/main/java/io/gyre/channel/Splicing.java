package io.gyre.channel;

import io.gyre.driver.SpliceTarget;
import org.jspecify.annotations.Nullable;

/** A built-in handler that writes all its input to another channel, and so need not see it. */
interface Splicing {
    /** Where the next read may go, if anywhere. It is asked only while no layer and no waiting input lie below it. */
    @Nullable
    SpliceTarget spliceTarget();
}
