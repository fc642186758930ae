package io.gyre.transport.posix;

import static io.gyre.transport.posix.Platform.NONE;

import org.jspecify.annotations.Nullable;

/**
 * Constants and sizes from the C headers. A row is Linux then macOS, and its name is the C name unless it gives one.
 */
public enum Abi {
    AF_UNSPEC(0, 0),
    AF_UNIX(1, 1),
    AF_INET(2, 2),
    AF_INET6(10, 30),
    SOCK_STREAM(1, 1),
    SOCK_DGRAM(2, 2),
    SOCK_NONBLOCK(0x800, NONE),
    SOCK_CLOEXEC(0x80000, NONE),
    SHUT_RD(0, 0),
    SHUT_WR(1, 1),
    MSG_TRUNC(0x20, 0x10),
    MSG_CTRUNC(8, 0x20),
    MSG_CMSG_CLOEXEC(0x40000000, NONE),
    MSG_DONTWAIT(0x40, 0x80),
    MSG_NOSIGNAL(0x4000, NONE),

    O_RDONLY(0, 0),
    O_NONBLOCK(0x800, 4),
    O_CLOEXEC(0x80000, 0x1000000),
    F_SETFD(2, 2),
    F_DUPFD_CLOEXEC(1030, 67),
    F_SETFL(4, 4),
    FD_CLOEXEC(1, 1),
    SEEK_END(2, 2),

    SOL_SOCKET(1, 0xffff),
    SO_REUSEADDR(2, 4),
    SO_TYPE(3, 0x1008),
    SO_ACCEPTCONN(30, 2),
    SCM_RIGHTS(1, 1),
    SO_ERROR(4, 0x1007),
    SO_BROADCAST(6, 0x20),
    SO_SNDBUF(7, 0x1001),
    SO_RCVBUF(8, 0x1002),
    SO_KEEPALIVE(9, 8),
    SO_LINGER(13, NONE),
    SO_LINGER_SEC(NONE, 0x1080),
    SO_REUSEPORT(15, 0x200),
    SO_PEERCRED(17, NONE),
    SO_INCOMING_NAPI_ID(56, NONE),
    SO_PEERNAME(28, NONE),
    SO_NOSIGPIPE(NONE, 0x1022),
    SO_NWRITE(NONE, 0x1024),
    // The C library has it only under its older name.
    SIOCOUTQ("TIOCOUTQ", 0x5411, NONE),

    IPPROTO_TCP(6, 6),
    TCP_NODELAY(1, 1),
    TCP_KEEPIDLE(4, NONE),
    TCP_KEEPALIVE(NONE, 0x10),
    TCP_KEEPINTVL(5, 0x101),
    TCP_KEEPCNT(6, 0x102),
    TCP_QUICKACK(12, NONE),
    TCP_USER_TIMEOUT(18, NONE),
    TCP_INFO(11, NONE),
    TCP_FASTOPEN(23, NONE),
    TCP_NOTSENT_LOWAT(25, 0x201),
    TCP_FASTOPEN_CONNECT(30, NONE),
    TCPI_OPT_SYN_DATA(32, NONE),
    // The kernel's headers have TCP's states only under these names.
    TCP_SYN_SENT("BPF_TCP_SYN_SENT", 2, NONE),
    TCP_CLOSE("BPF_TCP_CLOSE", 7, NONE),

    IPPROTO_UDP(17, 17),
    UDP_SEGMENT(103, NONE),
    UDP_GRO(104, NONE),

    IPPROTO_IP(0, 0),
    IP_TOS(1, 3),
    IP_PKTINFO(8, 26),
    IP_MULTICAST_IF(32, 9),
    IP_MULTICAST_TTL(33, 10),
    IP_MULTICAST_LOOP(34, 11),
    IP_MULTICAST_ALL(49, NONE),
    IP_MTU_DISCOVER(10, NONE),
    IP_PMTUDISC_DONT(0, NONE),
    IP_PMTUDISC_DO(2, NONE),
    IPPROTO_IPV6(41, 41),
    IPV6_MULTICAST_IF(17, 9),
    IPV6_MULTICAST_HOPS(18, 10),
    IPV6_MULTICAST_LOOP(19, 11),
    IPV6_MTU_DISCOVER(23, NONE),
    IPV6_V6ONLY(26, 27),
    IPV6_MULTICAST_ALL(29, NONE),
    IPV6_TCLASS(67, 36),
    IPV6_RECVPKTINFO(49, 61),
    IPV6_PKTINFO(50, 46),
    MCAST_JOIN_GROUP(42, 80),
    MCAST_BLOCK_SOURCE(43, 84),
    MCAST_UNBLOCK_SOURCE(44, 85),
    MCAST_LEAVE_GROUP(45, 81),
    MCAST_JOIN_SOURCE_GROUP(46, 82),
    MCAST_LEAVE_SOURCE_GROUP(47, 83),

    EPOLLIN(1, NONE),
    EPOLLPRI(2, NONE),
    EPOLLOUT(4, NONE),
    EPOLLERR(8, NONE),
    EPOLLHUP(0x10, NONE),
    EPOLLRDHUP(0x2000, NONE),
    EPOLLET(1 << 31, NONE),
    EPOLL_CLOEXEC(0x80000, NONE),
    EPOLL_CTL_ADD(1, NONE),
    EPOLL_CTL_DEL(2, NONE),
    SYS_EPOLL_PWAIT2("SYS_epoll_pwait2", 441, NONE),
    EFD_NONBLOCK(0x800, NONE),
    EFD_CLOEXEC(0x80000, NONE),
    TFD_CLOEXEC(0x80000, NONE),
    CLOCK_MONOTONIC(1, NONE),
    PR_SET_TIMERSLACK(29, NONE),
    PR_GET_TIMERSLACK(30, NONE),

    EVFILT_READ(NONE, -1),
    EVFILT_WRITE(NONE, -2),
    EVFILT_USER(NONE, -10),
    EV_ADD(NONE, 1),
    EV_DELETE(NONE, 2),
    EV_CLEAR(NONE, 0x20),
    EV_RECEIPT(NONE, 0x40),
    EV_OOBAND(NONE, 0x2000),
    EV_ERROR(NONE, 0x4000),
    EV_EOF(NONE, 0x8000),
    NOTE_TRIGGER(NONE, 0x01000000),

    SIZEOF_KEVENT("sizeof(struct kevent)", NONE, 32),
    SIZEOF_SOCKADDR_IN("sizeof(struct sockaddr_in)", 16, 16),
    SIZEOF_SOCKADDR_IN6("sizeof(struct sockaddr_in6)", 28, 28),
    SIZEOF_SOCKADDR_UN("sizeof(struct sockaddr_un)", 110, 106),
    SIZEOF_SOCKADDR_STORAGE("sizeof(struct sockaddr_storage)", 128, 128),
    SIZEOF_LINGER("sizeof(struct linger)", 8, 8),
    SIZEOF_UCRED("sizeof(struct ucred)", 12, NONE),
    SIZEOF_IOVEC("sizeof(struct iovec)", 16, 16),
    SIZEOF_MSGHDR("sizeof(struct msghdr)", 56, 48),
    SIZEOF_CMSGHDR("CMSG_LEN(0)", 16, 12),
    CMSG_ALIGNMENT("CMSG_SPACE(1) - CMSG_SPACE(0)", 8, 4),
    SIZEOF_IN_PKTINFO("sizeof(struct in_pktinfo)", 12, 12),
    SIZEOF_IN6_PKTINFO("sizeof(struct in6_pktinfo)", 20, 20),
    SIZEOF_MMSGHDR("sizeof(struct mmsghdr)", 64, NONE),
    SIZEOF_GROUP_REQ("sizeof(struct group_req)", 136, 132),
    SIZEOF_GROUP_SOURCE_REQ("sizeof(struct group_source_req)", 264, 260),
    SIZEOF_TIMESPEC("sizeof(struct timespec)", 16, 16),
    SIZEOF_ITIMERSPEC("sizeof(struct itimerspec)", 32, NONE),
    // Packed on x86-64 alone.
    SIZEOF_EPOLL_EVENT("sizeof(struct epoll_event)", 12, 16, NONE);

    /** On this platform. */
    public final int value;

    private final @Nullable String expression;
    private final int linuxX86;
    private final int linuxArm;
    private final int darwin;

    Abi(int linux, int darwin) {
        this(null, linux, linux, darwin);
    }

    Abi(String expression, int linux, int darwin) {
        this(expression, linux, linux, darwin);
    }

    Abi(@Nullable String expression, int linuxX86, int linuxArm, int darwin) {
        this.expression = expression;
        this.linuxX86 = linuxX86;
        this.linuxArm = linuxArm;
        this.darwin = darwin;
        value = Platform.CURRENT.choose(linuxX86, linuxArm, darwin);
    }

    boolean exists() {
        return value != NONE;
    }

    public int valueOn(Platform platform) {
        return platform.choose(linuxX86, linuxArm, darwin);
    }

    /** The row in C. */
    String expression() {
        return expression == null ? name() : expression;
    }
}
