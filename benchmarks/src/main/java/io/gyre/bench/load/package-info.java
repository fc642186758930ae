/** The clients. They use the JDK alone, so they favour neither library, and they check every byte that comes back. */
@NullMarked
package io.gyre.bench.load;

import org.jspecify.annotations.NullMarked;
