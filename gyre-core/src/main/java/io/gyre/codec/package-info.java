/**
 * Ready-made layers for a pipeline. {@link io.gyre.codec.Codecs} cuts a stream into lines, frames or large bodies and
 * puts them together again, {@link io.gyre.codec.Logging} shows what passes, and {@link io.gyre.codec.ProxyProtocol}
 * learns the client's address from a load balancer. They use only the public API, as a layer of your own would.
 */
@NullMarked
package io.gyre.codec;

import org.jspecify.annotations.NullMarked;
