/**
 * Connections and the typed pipelines that serve them.
 *
 * <p>A {@link io.gyre.channel.ServerBootstrap} accepts connections and a {@link io.gyre.channel.Bootstrap} makes them.
 * Each gets a {@link io.gyre.channel.Pipeline} of codecs and stages that ends in one {@link io.gyre.channel.Handler},
 * which replies through its {@link io.gyre.channel.Channel}. A connection stays on one event loop, and its callbacks
 * run there, one at a time. A {@link io.gyre.channel.UdpBootstrap} does the same for datagrams, with a handler and no
 * pipeline.
 */
@NullMarked
package io.gyre.channel;

import org.jspecify.annotations.NullMarked;
