package io.gyre.channel;

import io.gyre.buffer.Bytes;
import java.net.InetSocketAddress;

/**
 * A datagram that has arrived. Any thread may use it. {@link UdpChannel#destinationOf} tells where it was sent to.
 *
 * @param payload its bytes, perhaps none
 * @param sender where it came from
 * @param truncated whether it was longer than {@link UdpBootstrap#maxDatagramBytes}, so that the payload is only its
 *     start
 */
public record Datagram(Bytes payload, InetSocketAddress sender, boolean truncated) {}
