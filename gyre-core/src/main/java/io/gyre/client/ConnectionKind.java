package io.gyre.client;

import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * What a pool needs to know about its connections.
 *
 * @param capacity how many calls may share one; a borrower takes all of that
 * @param open starts an attempt on a loop, as {@link Ready#after} does
 * @param isHeldUp whether new work would wait behind a call that has timed out; any thread may ask
 */
record ConnectionKind<C>(int capacity, Function<EventLoop, LoopFuture<Ready<C>>> open, Predicate<C> isHeldUp) {}
