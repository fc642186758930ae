/** Puts Spring WebFlux's server and {@code WebClient} on Gyre's loops. Having it on the class path is enough. */
@NullMarked
package io.gyre.spring;

import org.jspecify.annotations.NullMarked;
