/**
 * Publishes each loop's {@link io.gyre.loop.LoopStats} through Micrometer. See {@link io.gyre.micrometer.GyreMetrics}.
 */
@NullMarked
package io.gyre.micrometer;

import org.jspecify.annotations.NullMarked;
