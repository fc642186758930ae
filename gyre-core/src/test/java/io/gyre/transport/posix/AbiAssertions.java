package io.gyre.transport.posix;

import io.gyre.transport.uring.UringAbiFacts;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Prints a platform's column of the ABI tables as static assertions, for {@code .ci/abi} to compile against that
 * platform's headers: as C for the numbers, and as C++ for the functions' signatures.
 */
public final class AbiAssertions {
    private static final List<String> HEADERS = List.of(
            "errno.h",
            "fcntl.h",
            "grp.h",
            "netinet/in.h",
            "netinet/udp.h",
            "poll.h",
            "pwd.h",
            "stddef.h",
            "sys/ioctl.h",
            "sys/mman.h",
            "sys/resource.h",
            "sys/socket.h",
            "sys/uio.h",
            "sys/un.h",
            "time.h",
            "unistd.h");
    private static final List<String> LINUX_HEADERS = List.of(
            "linux/bpf.h",
            "linux/tcp.h",
            "sys/epoll.h",
            "sys/eventfd.h",
            "sys/prctl.h",
            "sys/sendfile.h",
            "sys/syscall.h",
            "sys/timerfd.h");

    private static final Set<Libc> DARWIN_ONLY = EnumSet.of(Libc.KQUEUE, Libc.KEVENT, Libc.GETPEEREID);
    private static final String LINUX_ONLY =
            "ACCEPT4|EPOLL.*|EVENTFD.*|IOCTL|PIPE2|PRCTL|.*MMSG|SPLICE|SYSCALL|TIMERFD.*";

    /** What may be variadic: open gets no variadic argument, fcntl has its own handle, and the rest are Linux's. */
    private static final Set<Libc> VARIADIC = EnumSet.of(Libc.OPEN, Libc.FCNTL, Libc.IOCTL, Libc.PRCTL, Libc.SYSCALL);

    private static final String SIGNATURES = """
            template <class T> constexpr bool word = (__is_integral(T) || __is_enum(T) || __is_pointer(T)) && sizeof(T) <= 8;
            template <class R, class... A> constexpr bool in_registers(R (*)(A...)) {
                return sizeof...(A) <= 6 && word<R> && (word<A> && ...);
            }
            template <class R, class... A> constexpr int fixed_arguments(R (*)(A..., ...)) { return sizeof...(A); }
            static_assert(fixed_arguments(fcntl) == 2 && fixed_arguments(open) == 2);
            """;

    private final StringBuilder source = new StringBuilder();
    private final Platform platform;

    private AbiAssertions(Platform platform) {
        this.platform = platform;
    }

    /** Takes the name of a {@link Platform}. */
    public static void main(String[] arguments) {
        System.out.print(new AbiAssertions(Platform.valueOf(arguments[0])).generate());
    }

    private String generate() {
        boolean linux = platform != Platform.DARWIN;
        line("#undef _GNU_SOURCE\n#define _GNU_SOURCE\n#define __APPLE_USE_RFC_3542");
        HEADERS.forEach(this::include);
        (linux ? LINUX_HEADERS : List.of("netinet/tcp.h", "sys/event.h")).forEach(this::include);
        line("#ifdef __cplusplus");
        functions(linux);
        line("#else");
        numbers();
        if (linux) {
            include("linux/io_uring.h");
            UringAbiFacts.all().forEach((expression, value) -> require("(long) (" + expression + ") == " + value));
        }
        line("#endif");
        return source.toString();
    }

    private void functions(boolean linux) {
        line(SIGNATURES);
        for (Libc function : Libc.values()) {
            if (linux ? !DARWIN_ONLY.contains(function) : !function.name().matches(LINUX_ONLY)) {
                String name = function.name().toLowerCase(Locale.ROOT);
                require(VARIADIC.contains(function) ? "fixed_arguments(" + name + ")" : "in_registers(" + name + ")");
            }
        }
    }

    private void numbers() {
        require("sizeof(void *) == 8 && sizeof(off_t) == 8 && sizeof(socklen_t) == 4");
        require("__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__");
        for (Abi row : Abi.values()) {
            equal(row.expression(), row.valueOn(platform));
        }
        for (Errno row : Errno.values()) {
            equal(row.name(), row.valueOn(platform));
        }
        for (StructField row : StructField.values()) {
            if (row.offsetOn(platform) != Platform.NONE) {
                equal("offsetof(struct " + row.struct + ", " + row.member + ")", row.offsetOn(platform));
                require("sizeof(((struct " + row.struct + " *) 0)->" + row.member + ") >= " + row.width);
            }
        }
    }

    private void equal(String expression, int value) {
        if (value != Platform.NONE) {
            require("(int) (" + expression + ") == " + value);
        }
    }

    private void require(String condition) {
        line("_Static_assert(" + condition + ", \"the table disagrees with the headers\");");
    }

    private void include(String header) {
        line("#include <" + header + ">");
    }

    private void line(String text) {
        source.append(text).append('\n');
    }
}
