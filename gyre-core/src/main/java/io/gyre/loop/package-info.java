/**
 * Event loops, their timers and their futures.
 *
 * <p>An {@link io.gyre.loop.EventLoopGroup} is a fixed number of {@link io.gyre.loop.EventLoop}s. Each loop is one
 * thread that serves many channels, runs tasks and fires timers, so the code that it runs needs no locks and must never
 * block. Work that takes time ends in a {@link io.gyre.loop.LoopFuture}: listen to it on a loop, and wait for it
 * anywhere else.
 */
@NullMarked
package io.gyre.loop;

import org.jspecify.annotations.NullMarked;
