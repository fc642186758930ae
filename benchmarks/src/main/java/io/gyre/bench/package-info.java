/**
 * The {@code gyre bench} command: its workloads, and the harness that starts the servers and takes turns among them.
 */
@NullMarked
package io.gyre.bench;

import org.jspecify.annotations.NullMarked;
