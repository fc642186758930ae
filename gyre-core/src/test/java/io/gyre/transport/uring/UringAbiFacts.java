package io.gyre.transport.uring;

import java.lang.reflect.Field;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Every number in {@link Uapi}, under the C expression that should equal it. */
public final class UringAbiFacts {
    /** Newer than Linux 6.1's headers, against which the rest is checked. */
    private static final Set<String> NEWER =
            Set.of("FEAT_NO_IOWAIT", "ENTER_NO_IOWAIT", "SETUP_NO_SQARRAY", "SETUP_SQ_REWIND");

    private static final String[][] SPELLED_OUT = {
        {"SYS_SETUP", "SYS_io_uring_setup"},
        {"SYS_ENTER", "SYS_io_uring_enter"},
        {"SYS_REGISTER", "SYS_io_uring_register"},
        {"SQE_BUFFER_SELECT", "IOSQE_BUFFER_SELECT"},
        {"SQE_CQE_SKIP_SUCCESS", "IOSQE_CQE_SKIP_SUCCESS"},
        {"SQE_OP_FLAGS", "offsetof(struct io_uring_sqe, msg_flags)"},
        {"CQE_BUFFER_SHIFT", "IORING_CQE_BUFFER_SHIFT"},
        {"PARAMS_SQ_ENTRIES", "offsetof(struct io_uring_params, sq_entries)"},
        {"PARAMS_CQ_ENTRIES", "offsetof(struct io_uring_params, cq_entries)"},
        {"BUF_RING_TAIL", "offsetof(struct io_uring_buf_ring, tail)"},
        {"RLIMIT_MEMLOCK", "RLIMIT_MEMLOCK"},
        {"RLIMIT_CUR", "offsetof(struct rlimit, rlim_cur)"},
    };

    /** A prefix of names, its struct, and what goes before the member. The first match counts. */
    private static final String[][] STRUCTS = {
        {"SQE_", "io_uring_sqe", ""},
        {"CQE_", "io_uring_cqe", ""},
        {"PARAMS_SQ_", "io_uring_params", "sq_off."},
        {"PARAMS_CQ_", "io_uring_params", "cq_off."},
        {"PARAMS_", "io_uring_params", ""},
        {"GETEVENTS_", "io_uring_getevents_arg", ""},
        {"RSRC_UPDATE_", "io_uring_rsrc_update", ""},
        {"BUF_REG_", "io_uring_buf_reg", ""},
        {"BUF_", "io_uring_buf", ""},
        {"RLIMIT_", "rlimit", ""},
    };

    private UringAbiFacts() {}

    /** Needs linux/io_uring.h, poll.h, sys/mman.h, sys/resource.h, sys/socket.h and sys/syscall.h. */
    public static Map<String, Long> all() {
        Map<String, Long> facts = new LinkedHashMap<>();
        for (Field field : Uapi.class.getDeclaredFields()) {
            if (!field.isSynthetic() && !NEWER.contains(field.getName())) {
                try {
                    facts.put(expression(field.getName()), field.getLong(null));
                } catch (IllegalAccessException e) {
                    throw new LinkageError("Uapi is in this package", e);
                }
            }
        }
        return facts;
    }

    private static String expression(String name) {
        for (String[] row : SPELLED_OUT) {
            if (name.equals(row[0])) {
                return row[1];
            }
        }
        for (String[] row : STRUCTS) {
            if (name.startsWith(row[0]) && !name.startsWith("CQE_F_")) {
                String member = name.substring(row[0].length()).toLowerCase(Locale.ROOT);
                return member.equals("bytes")
                        ? "sizeof(struct " + row[1] + ")"
                        : "offsetof(struct " + row[1] + ", " + row[2] + member + ")";
            }
        }
        return name.matches("POLL[A-Z]+|(MSG|PROT|MAP)_.*") ? name : "IORING_" + name;
    }
}
