/** JMH benchmarks of the loops themselves. */
@NullMarked
package io.gyre.bench.loop;

import org.jspecify.annotations.NullMarked;
