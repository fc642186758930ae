/** A server that a new process can replace without refusing a connection. */
@NullMarked
package io.gyre.examples.restart;

import org.jspecify.annotations.NullMarked;
