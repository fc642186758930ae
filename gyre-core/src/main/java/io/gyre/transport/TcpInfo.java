package io.gyre.transport;

import java.time.Duration;

/**
 * What the kernel knows of a TCP connection at one moment, from {@link TransportOptions#TCP_INFO}. Any thread may use
 * it.
 *
 * @param rtt the smoothed round-trip time
 * @param rttVariation its mean deviation
 * @param minRtt the least round-trip time of the last few minutes, or zero if none has been measured
 * @param retransmitTimeout how long a segment may go unacknowledged before it is sent again
 * @param maxSegmentBytes the most data in a segment that this end sends
 * @param pathMtu the largest packet that the path is known to carry
 * @param congestionWindow how many segments may be in flight
 * @param slowStartThreshold the window at which slow start ends, in segments; about 2<sup>31</sup> until the first does
 * @param unacknowledgedSegments the segments in flight
 * @param lostSegments those of them that count as lost
 * @param retransmittedSegments how many times a segment was sent again, in the connection's life
 * @param bytesAcknowledged what the peer has acknowledged, where a SYN or a FIN may count as a byte
 * @param bytesReceived what has arrived in order, where a FIN counts as a byte
 * @param unsentBytes what the kernel has taken and not yet sent
 * @param deliveryRate the latest measure of the bytes that reach the peer in a second
 * @param fastOpen whether the SYN carried data that the server took
 */
public record TcpInfo(
        Duration rtt,
        Duration rttVariation,
        Duration minRtt,
        Duration retransmitTimeout,
        int maxSegmentBytes,
        int pathMtu,
        int congestionWindow,
        int slowStartThreshold,
        int unacknowledgedSegments,
        int lostSegments,
        long retransmittedSegments,
        long bytesAcknowledged,
        long bytesReceived,
        long unsentBytes,
        long deliveryRate,
        boolean fastOpen) {}
