package io.gyre.transport.posix;

import static io.gyre.transport.posix.Platform.NONE;

import java.nio.ByteBuffer;

/**
 * Members of C structs: the struct, the member, how many of its bytes Gyre uses, and its offsets on Linux and macOS.
 *
 * <p>Some members are wider on one platform or C library than on another, such as {@code msg_iovlen}. Their low bytes
 * serve everywhere, as long as the struct is cleared first.
 */
public enum StructField {
    SA_LEN("sockaddr", "sa_len", 1, NONE, 0),
    SA_FAMILY("sockaddr", "sa_family", 1, 0, 1),
    SIN_PORT("sockaddr_in", "sin_port", 2, 2, 2),
    SIN_ADDR("sockaddr_in", "sin_addr", 4, 4, 4),
    SIN6_PORT("sockaddr_in6", "sin6_port", 2, 2, 2),
    SIN6_ADDR("sockaddr_in6", "sin6_addr", 16, 8, 8),
    SIN6_SCOPE_ID("sockaddr_in6", "sin6_scope_id", 4, 24, 24),
    SUN_PATH("sockaddr_un", "sun_path", 104, 2, 2),
    UCRED_UID("ucred", "uid", 4, 4, NONE),
    UCRED_GID("ucred", "gid", 4, 8, NONE),
    PW_NAME("passwd", "pw_name", 8, 0, 0),
    L_ONOFF("linger", "l_onoff", 4, 0, 0),
    L_LINGER("linger", "l_linger", 4, 4, 4),
    IOV_BASE("iovec", "iov_base", 8, 0, 0),
    IOV_LEN("iovec", "iov_len", 8, 8, 8),
    MSG_NAME("msghdr", "msg_name", 8, 0, 0),
    MSG_NAMELEN("msghdr", "msg_namelen", 4, 8, 8),
    MSG_IOV("msghdr", "msg_iov", 8, 16, 16),
    MSG_IOVLEN("msghdr", "msg_iovlen", 4, 24, 24),
    MSG_CONTROL("msghdr", "msg_control", 8, 32, 32),
    MSG_CONTROLLEN("msghdr", "msg_controllen", 4, 40, 40),
    MSG_FLAGS("msghdr", "msg_flags", 4, 48, 44),
    MSG_LEN("mmsghdr", "msg_len", 4, 56, NONE),
    CMSG_LEN("cmsghdr", "cmsg_len", 4, 0, 0),
    CMSG_LEVEL("cmsghdr", "cmsg_level", 4, 8, 4),
    CMSG_TYPE("cmsghdr", "cmsg_type", 4, 12, 8),
    IPI_SPEC_DST("in_pktinfo", "ipi_spec_dst", 4, 4, 4),
    IPI_ADDR("in_pktinfo", "ipi_addr", 4, 8, 8),
    IPI6_ADDR("in6_pktinfo", "ipi6_addr", 16, 0, 0),
    IPI6_IFINDEX("in6_pktinfo", "ipi6_ifindex", 4, 16, 16),
    TCPI_STATE("tcp_info", "tcpi_state", 1, 0, NONE),
    TCPI_OPTIONS("tcp_info", "tcpi_options", 1, 5, NONE),
    TCPI_RTO("tcp_info", "tcpi_rto", 4, 8, NONE),
    TCPI_SND_MSS("tcp_info", "tcpi_snd_mss", 4, 16, NONE),
    TCPI_UNACKED("tcp_info", "tcpi_unacked", 4, 24, NONE),
    TCPI_LOST("tcp_info", "tcpi_lost", 4, 32, NONE),
    TCPI_PMTU("tcp_info", "tcpi_pmtu", 4, 60, NONE),
    TCPI_RTT("tcp_info", "tcpi_rtt", 4, 68, NONE),
    TCPI_RTTVAR("tcp_info", "tcpi_rttvar", 4, 72, NONE),
    TCPI_SND_SSTHRESH("tcp_info", "tcpi_snd_ssthresh", 4, 76, NONE),
    TCPI_SND_CWND("tcp_info", "tcpi_snd_cwnd", 4, 80, NONE),
    TCPI_TOTAL_RETRANS("tcp_info", "tcpi_total_retrans", 4, 100, NONE),
    TCPI_BYTES_ACKED("tcp_info", "tcpi_bytes_acked", 8, 120, NONE),
    TCPI_BYTES_RECEIVED("tcp_info", "tcpi_bytes_received", 8, 128, NONE),
    TCPI_NOTSENT_BYTES("tcp_info", "tcpi_notsent_bytes", 4, 144, NONE),
    TCPI_MIN_RTT("tcp_info", "tcpi_min_rtt", 4, 148, NONE),
    TCPI_DELIVERY_RATE("tcp_info", "tcpi_delivery_rate", 8, 160, NONE),
    GR_INTERFACE("group_req", "gr_interface", 4, 0, 0),
    GR_GROUP("group_req", "gr_group", 128, 8, 4),
    GSR_INTERFACE("group_source_req", "gsr_interface", 4, 0, 0),
    GSR_GROUP("group_source_req", "gsr_group", 128, 8, 4),
    GSR_SOURCE("group_source_req", "gsr_source", 128, 136, 132),
    TV_SEC("timespec", "tv_sec", 8, 0, 0),
    TV_NSEC("timespec", "tv_nsec", 8, 8, 8),
    IT_VALUE("itimerspec", "it_value", 16, 16, NONE),
    EPOLL_EVENTS("epoll_event", "events", 4, 0, NONE),
    EPOLL_DATA("epoll_event", "data", 8, 4, 8, NONE),
    KEVENT_IDENT("kevent", "ident", 8, NONE, 0),
    KEVENT_FILTER("kevent", "filter", 2, NONE, 8),
    KEVENT_FLAGS("kevent", "flags", 2, NONE, 10),
    KEVENT_FFLAGS("kevent", "fflags", 4, NONE, 12),
    KEVENT_DATA("kevent", "data", 8, NONE, 16),
    KEVENT_UDATA("kevent", "udata", 8, NONE, 24);

    /** On this platform. */
    public final int offset;

    final String struct;
    final String member;
    final int width;

    private final int linuxX86;
    private final int linuxArm;
    private final int darwin;

    StructField(String struct, String member, int width, int linux, int darwin) {
        this(struct, member, width, linux, linux, darwin);
    }

    StructField(String struct, String member, int width, int linuxX86, int linuxArm, int darwin) {
        this.struct = struct;
        this.member = member;
        this.width = width;
        this.linuxX86 = linuxX86;
        this.linuxArm = linuxArm;
        this.darwin = darwin;
        offset = Platform.CURRENT.choose(linuxX86, linuxArm, darwin);
    }

    public int offsetOn(Platform platform) {
        return platform.choose(linuxX86, linuxArm, darwin);
    }

    /** Sets this member of the struct that starts at an index of memory in native order. */
    public void put(ByteBuffer memory, int struct, long value) {
        switch (width) {
            case 1 -> memory.put(struct + offset, (byte) value);
            case 2 -> memory.putShort(struct + offset, (short) value);
            case 4 -> memory.putInt(struct + offset, (int) value);
            case 8 -> memory.putLong(struct + offset, value);
            default -> throw new IllegalStateException(member + " is not a number");
        }
    }

    /** Reads this member, extending its sign. */
    public long get(ByteBuffer memory, int struct) {
        return switch (width) {
            case 1 -> memory.get(struct + offset);
            case 2 -> memory.getShort(struct + offset);
            case 4 -> memory.getInt(struct + offset);
            case 8 -> memory.getLong(struct + offset);
            default -> throw new IllegalStateException(member + " is not a number");
        };
    }
}
