/** Results, and their tables and chart. */
@NullMarked
package io.gyre.bench.report;

import org.jspecify.annotations.NullMarked;
