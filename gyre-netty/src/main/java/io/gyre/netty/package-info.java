/**
 * Runs code written for Netty 4.2 on Gyre. Give a bootstrap a {@link io.gyre.netty.GyreEventLoopGroup} and one of this
 * package's channels: pipelines, buffers and futures stay Netty's, and so do the rules on which thread may call what.
 * Or use only Netty's codecs, in a pipeline of Gyre's, through {@link io.gyre.netty.NettyCodecs}.
 */
@NullMarked
package io.gyre.netty;

import org.jspecify.annotations.NullMarked;
