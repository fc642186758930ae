/**
 * The inside of an event loop, for the channel layer, the simulator and the Netty bridge. Start at
 * {@link io.gyre.loop.internal.LoopCore}.
 */
package io.gyre.loop.internal;
