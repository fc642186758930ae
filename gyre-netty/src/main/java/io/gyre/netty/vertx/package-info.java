/** Vert.x on Gyre. It needs {@code io.vertx:vertx-core}, which this module does not bring. */
@NullMarked
package io.gyre.netty.vertx;

import org.jspecify.annotations.NullMarked;
