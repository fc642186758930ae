package io.gyre.transport.uring;

import io.gyre.transport.posix.Errno;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The system would not set up a ring. The message is one line, with the cause and the remedy. */
final class Refusal extends IOException {
    static final String SETUP = "io_uring_setup";
    static final String REGISTER_BUFFERS = "io_uring_register of buffers";

    private static final long serialVersionUID = 1;
    private static final String SYSCTL = "/proc/sys/kernel/io_uring_disabled";

    private final long result;

    private Refusal(String call, long result) {
        super(explain(call, result, Path.of(SYSCTL)));
        this.result = result;
    }

    /** Returns a result that is no error. */
    static long check(long result, String call) throws Refusal {
        if (result < 0) {
            throw new Refusal(call, result);
        }
        return result;
    }

    boolean isShortOfMemory() {
        return Errno.ENOMEM.is(result);
    }

    static String explain(String call, long result, Path sysctl) {
        String evidence = " (" + call + ": " + Errno.text(result) + "); ";
        String allow = "allow io_uring_setup, io_uring_enter and io_uring_register in the seccomp profile";
        String otherwise = ", or use epoll";
        if (Errno.EPERM.is(result) || Errno.EACCES.is(result)) {
            String setting = setting(sysctl);
            if (!setting.equals("0")) {
                String group = setting.equals("1") ? ", join the group in kernel.io_uring_group" : "";
                return "it is blocked by the sysctl kernel.io_uring_disabled=" + setting + evidence + "set that to 0"
                        + group + otherwise;
            }
            return "it is blocked by seccomp, as in Docker by default, or by a security module" + evidence + allow
                    + otherwise;
        }
        if (Errno.ENOSYS.is(result)) {
            return "the kernel lacks it, or seccomp hides it" + evidence + "run Linux 6.1 or later and " + allow
                    + otherwise;
        }
        if (Errno.EINVAL.is(result) && call.equals(REGISTER_BUFFERS)) {
            // Setting the ring up has already shown that the kernel is recent enough.
            return "the kernel refused the ring of receive buffers, as some of Ubuntu's 6.8 kernels do" + evidence
                    + "update the kernel" + otherwise;
        }
        if (Errno.EINVAL.is(result) && call.equals(SETUP)) {
            return "the kernel is too old" + evidence + "run Linux 6.1 or later" + otherwise;
        }
        if (Errno.ENOMEM.is(result)) {
            return "this user is short of locked memory for its rings" + evidence
                    + "raise the limit with ulimit -l or LimitMEMLOCK" + otherwise;
        }
        if (Errno.EMFILE.is(result) || Errno.ENFILE.is(result)) {
            return "no descriptor is free" + evidence + "raise the limit with ulimit -n";
        }
        return "the kernel refused a ring" + evidence + "use epoll";
    }

    private static String setting(Path sysctl) {
        try {
            return Files.readString(sysctl).strip();
        } catch (IOException e) {
            // Kernels before 6.6 have no such switch.
            return "0";
        }
    }
}
