package io.gyre.transport.posix;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gyre.transport.socket.Failures;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.UserPrincipal;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.util.Optional;
import jdk.net.UnixDomainPrincipal;

/** Reads {@code SO_PEERCRED}: the user and the group of a Unix domain peer, as the JDK's own principals. */
final class PeerCredentials {
    private static final String OPTION = "SO_PEERCRED";

    // The memory of a look-up holds a struct passwd or group, then the pointer to the result, then the strings.
    private static final int RESULT_INDEX = 128;
    private static final int STRINGS_INDEX = RESULT_INDEX + Long.BYTES;
    private static final int STRINGS_BYTES = 64 * 1024;

    private record Ids(int user, int group) {}

    private interface PrincipalLookup<P> {
        P byName(String name) throws IOException;
    }

    private PeerCredentials() {}

    static UnixDomainPrincipal of(PosixSocket socket) throws IOException {
        Ids ids = Platform.IS_LINUX ? linuxIds(socket) : darwinIds(socket);
        UserPrincipalLookupService names = FileSystems.getDefault().getUserPrincipalLookupService();
        UserPrincipal user = principal(ids.user, Libc.GETPWUID_R, names::lookupPrincipalByName);
        GroupPrincipal group = principal(ids.group, Libc.GETGRGID_R, names::lookupPrincipalByGroupName);
        return new UnixDomainPrincipal(user, group);
    }

    private static Ids linuxIds(PosixSocket socket) throws IOException {
        try (Scratch value = NativeOptions.read(socket, Abi.SOL_SOCKET, Abi.SO_PEERCRED, Abi.SIZEOF_UCRED.value)) {
            int user = (int) StructField.UCRED_UID.get(value.memory, 0);
            if (user == -1) {
                throw new SocketException(Failures.message("reading", OPTION, Errno.text(-Errno.ENOTCONN.value)));
            }
            return new Ids(user, (int) StructField.UCRED_GID.get(value.memory, 0));
        }
    }

    private static Ids darwinIds(PosixSocket socket) throws IOException {
        try (Scratch ids = new Scratch(2 * Integer.BYTES)) {
            int result = ids.call(Libc.GETPEEREID, socket.openFd(), ids.address, ids.address + Integer.BYTES);
            if (result < 0) {
                throw Errno.exception(result, "reading", OPTION);
            }
            return new Ids(ids.memory.getInt(0), ids.memory.getInt(Integer.BYTES));
        }
    }

    /** The JDK makes a principal only from a name, and takes a number as the name of an id that has no other. */
    private static <P> P principal(int id, Libc nameOf, PrincipalLookup<P> lookup) throws IOException {
        return lookup.byName(name(id, nameOf).orElse(Integer.toString(id)));
    }

    private static Optional<String> name(int id, Libc function) {
        try (Scratch entry = new Scratch(STRINGS_INDEX + STRINGS_BYTES)) {
            ByteBuffer memory = entry.memory;
            long strings = entry.address + STRINGS_INDEX;
            entry.call(function, id, entry.address, strings, STRINGS_BYTES, entry.address + RESULT_INDEX, 0);
            if (memory.getLong(RESULT_INDEX) == 0) {
                return Optional.empty();
            }
            // Both structs begin with the pointer to the name, which lies among the strings.
            int start = Math.toIntExact(memory.getLong(StructField.PW_NAME.offset) - entry.address);
            int end = start;
            while (memory.get(end) != 0) {
                end++;
            }
            String name = UTF_8.decode(memory.slice(start, end - start)).toString();
            // The JDK could not look up a name that the locale cannot encode.
            return Optional.of(name)
                    .filter(Charset.forName(System.getProperty("native.encoding"))
                            .newEncoder()::canEncode);
        }
    }
}
