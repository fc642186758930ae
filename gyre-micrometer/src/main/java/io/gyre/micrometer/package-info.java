/** Publishes each loop's {@link io.gyre.loop.LoopStats} through Micrometer. See {@link io.gyre.micrometer.GyreMetrics}. */
package io.gyre.micrometer;
