/**
 * The driver for every system that reports readiness. It turns "may be readable" into the seam's completions, and
 * leaves only the waiting to a small {@link io.gyre.transport.readiness.Poller}.
 */
package io.gyre.transport.readiness;
