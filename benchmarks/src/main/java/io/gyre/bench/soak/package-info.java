/** The {@code gyre soak} command: a server among good and bad clients, and the checks on what it has left behind. */
@NullMarked
package io.gyre.bench.soak;

import org.jspecify.annotations.NullMarked;
