/**
 * TLS 1.2 and 1.3 as a stage of the pipeline, on libssl or the JDK: see {@link io.gyre.tls.TlsEngine}.
 *
 * <p>Build one {@link io.gyre.tls.TlsServer} or {@link io.gyre.tls.TlsClient}, and add a new stage from it to each
 * pipeline, ahead of the codecs. The handler sees plain bytes, and may write at once: its writes wait for the
 * handshake. A failure closes the channel, and is the cause that {@link io.gyre.channel.Handler#onClose} gets.
 */
@NullMarked
package io.gyre.tls;

import org.jspecify.annotations.NullMarked;
