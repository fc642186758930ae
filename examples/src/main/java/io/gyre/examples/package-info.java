/** Short programs built on Gyre. {@link io.gyre.examples.Main} lists and runs them. */
@NullMarked
package io.gyre.examples;

import org.jspecify.annotations.NullMarked;
