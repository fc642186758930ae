/** The {@code gyre} command. It is an ordinary user of the library's public API. */
@NullMarked
package io.gyre.cli;

import org.jspecify.annotations.NullMarked;
