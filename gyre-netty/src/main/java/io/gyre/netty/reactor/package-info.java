/**
 * Reactor Netty on Gyre. It needs {@code io.projectreactor.netty:reactor-netty-core}, which this module does not bring.
 */
@NullMarked
package io.gyre.netty.reactor;

import org.jspecify.annotations.NullMarked;
