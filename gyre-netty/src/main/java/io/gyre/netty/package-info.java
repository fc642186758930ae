/**
 * Runs code written for Netty 4.2 on Gyre's loops, timers and transports. Give a bootstrap a
 * {@link io.gyre.netty.GyreEventLoopGroup} and one of {@link io.gyre.netty.GyreServerSocketChannel},
 * {@link io.gyre.netty.GyreSocketChannel} and {@link io.gyre.netty.GyreDatagramChannel}. Pipelines, buffers and futures
 * stay Netty's, and so do the rules on which thread may call what.
 */
@NullMarked
package io.gyre.netty;

import org.jspecify.annotations.NullMarked;
