/** A streaming reverse proxy for HTTP. */
@NullMarked
package io.gyre.examples.proxy;

import org.jspecify.annotations.NullMarked;
