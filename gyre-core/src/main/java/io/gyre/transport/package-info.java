/**
 * Chooses how event loops talk to the operating system. {@link io.gyre.transport.Transport#auto()} is the default and
 * takes the best that works here; {@link io.gyre.transport.Transport#probeAll()} says what works, and why the rest does
 * not.
 */
@NullMarked
package io.gyre.transport;

import org.jspecify.annotations.NullMarked;
