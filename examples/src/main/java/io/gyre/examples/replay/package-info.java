/** Finds a double payment with the simulator, and replays it from its seed. */
@NullMarked
package io.gyre.examples.replay;

import org.jspecify.annotations.NullMarked;
