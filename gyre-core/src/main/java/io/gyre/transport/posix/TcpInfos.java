package io.gyre.transport.posix;

import io.gyre.transport.TcpInfo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;

/** Reads Linux's {@code TCP_INFO}. A kernel that lacks the later members leaves them zero. */
final class TcpInfos {
    private static final int BYTES = StructField.TCPI_DELIVERY_RATE.offset + Long.BYTES;

    private TcpInfos() {}

    static TcpInfo of(PosixSocket socket) throws IOException {
        try (Scratch value = NativeOptions.read(socket, Abi.IPPROTO_TCP, Abi.TCP_INFO, BYTES)) {
            ByteBuffer info = value.memory;
            boolean measured = StructField.TCPI_MIN_RTT.get(info, 0) != -1;
            return new TcpInfo(
                    micros(info, StructField.TCPI_RTT),
                    micros(info, StructField.TCPI_RTTVAR),
                    measured ? micros(info, StructField.TCPI_MIN_RTT) : Duration.ZERO,
                    micros(info, StructField.TCPI_RTO),
                    count(info, StructField.TCPI_SND_MSS),
                    count(info, StructField.TCPI_PMTU),
                    count(info, StructField.TCPI_SND_CWND),
                    count(info, StructField.TCPI_SND_SSTHRESH),
                    count(info, StructField.TCPI_UNACKED),
                    count(info, StructField.TCPI_LOST),
                    unsigned(info, StructField.TCPI_TOTAL_RETRANS),
                    StructField.TCPI_BYTES_ACKED.get(info, 0),
                    StructField.TCPI_BYTES_RECEIVED.get(info, 0),
                    unsigned(info, StructField.TCPI_NOTSENT_BYTES),
                    StructField.TCPI_DELIVERY_RATE.get(info, 0),
                    (StructField.TCPI_OPTIONS.get(info, 0) & Abi.TCPI_OPT_SYN_DATA.value) != 0);
        }
    }

    /** TCP's state, such as {@link Abi#TCP_SYN_SENT}. */
    static long state(PosixSocket socket) throws IOException {
        try (Scratch value = NativeOptions.read(socket, Abi.IPPROTO_TCP, Abi.TCP_INFO, BYTES)) {
            return StructField.TCPI_STATE.get(value.memory, 0);
        }
    }

    private static long unsigned(ByteBuffer info, StructField member) {
        return Integer.toUnsignedLong((int) member.get(info, 0));
    }

    private static int count(ByteBuffer info, StructField member) {
        return (int) Math.min(unsigned(info, member), Integer.MAX_VALUE);
    }

    private static Duration micros(ByteBuffer info, StructField member) {
        return Duration.ofNanos(1000 * unsigned(info, member));
    }
}
