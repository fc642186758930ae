package io.gyre.transport.uring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.gyre.transport.Transport;
import io.gyre.transport.internal.Networks;
import io.gyre.transport.posix.Errno;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UringFallbackTest {
    private static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    @BeforeEach
    void needsUring() {
        TestRings.standard();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            425 | EPERM  | blocked by seccomp          | in the seccomp profile
            426 | EPERM  | blocked by seccomp          | in the seccomp profile
            427 | EPERM  | blocked by seccomp          | in the seccomp profile
            425 | ENOSYS | the kernel lacks it         | Linux 6.1
            425 | EINVAL | the kernel is too old       | Linux 6.1
            427 | EINVAL | the kernel is too old       | Linux 6.1
            425 | ENOMEM | short of locked memory      | ulimit -l
            """)
    void autoTakesEpollWhenASystemCallIsRefused(int call, Errno error, String cause, String remedy) throws Exception {
        long rings = Rig.descriptors("io_uring");
        Transport chosen = Sandbox.onOwnThread(() -> {
            Sandbox.failOnThisThread(call, error);
            assertThatThrownBy(() -> Transport.named("io_uring"))
                    .isInstanceOf(UnsupportedOperationException.class)
                    .hasMessageContainingAll(cause, remedy);
            return Transport.auto();
        });
        assertThat(chosen.name()).isEqualTo("epoll");
        assertThat(chosen.passedOver()).singleElement().satisfies(status -> {
            assertThat(status.name()).isEqualTo("io_uring");
            assertThat(status.reason()).contains(cause, remedy).doesNotContain("\n");
        });
        assertThat(Rig.descriptors("io_uring")).isLessThanOrEqualTo(rings);
    }

    @Test
    void theSysctlIsBlamedOnlyWhenItIsSet(@TempDir Path directory) throws IOException {
        Path sysctl = directory.resolve("io_uring_disabled");
        long refused = -Errno.EPERM.value;
        assertThat(Refusal.explain("io_uring_setup", refused, sysctl)).contains("blocked by seccomp");
        assertThat(Refusal.explain("io_uring_setup", refused, Files.writeString(sysctl, "0\n")))
                .contains("blocked by seccomp");
        assertThat(Refusal.explain("io_uring_setup", refused, Files.writeString(sysctl, "1\n")))
                .contains("kernel.io_uring_disabled=1", "set that to 0", "kernel.io_uring_group");
        assertThat(Refusal.explain("io_uring_setup", refused, Files.writeString(sysctl, "2\n")))
                .contains("kernel.io_uring_disabled=2", "set that to 0")
                .doesNotContain("io_uring_group", "\n");
    }

    @Test
    void autoTakesEpollWhenLockedMemoryIsTooShortForAGroup() throws Exception {
        List<String> lines = Sandbox.inChildJvm(NATIVE_ACCESS, Choose.class, "65536");
        assumeFalse(lines.getFirst().equals("not charged"), "this kernel does not count rings as locked memory");
        assertThat(lines.get(1)).isEqualTo("epoll");
        assertThat(lines.get(2)).contains("io_uring", "short of locked memory", "ulimit -l");
    }

    @Test
    void autoTakesNioWhenNativeAccessIsDenied() throws Exception {
        List<String> lines = Sandbox.inChildJvm("--illegal-native-access=deny", Choose.class);
        assertThat(lines.getFirst()).isEqualTo("nio");
        assertThat(lines.get(1)).contains("io_uring", NATIVE_ACCESS);
    }

    @Test
    void aRingShrinksToFitTheLockedMemory() throws Exception {
        assertThat(Sandbox.inChildJvm(NATIVE_ACCESS, Shrink.class)).containsExactly("1000");
    }

    /** Prints what {@code auto} takes, and what it passes over. */
    static final class Choose {
        private Choose() {}

        public static void main(String[] arguments) throws Throwable {
            if (arguments.length > 0) {
                Sandbox.limitLockedMemory(Long.parseLong(arguments[0]));
                try {
                    new Ring(new RingSizes(4096, 4096, 1)).close();
                    System.out.println("not charged");
                } catch (Refusal e) {
                    System.out.println("charged");
                }
            }
            Transport chosen = Transport.auto();
            System.out.println(chosen.name());
            chosen.passedOver().forEach(System.out::println);
        }
    }

    /** Receives through a ring that was asked to take 3 MiB of the 2 MiB there are. */
    static final class Shrink {
        private Shrink() {}

        public static void main(String[] arguments) throws Throwable {
            Sandbox.limitLockedMemory(2 << 20);
            try (Rig rig = new Rig(Networks.transport(new UringNetwork(new RingSizes(32_768, 65_536, 16))))) {
                Rig.Link link = rig.link();
                link.peer().send(1000);
                rig.runUntil(() -> link.end().received == 1000);
                System.out.println(link.end().received);
            }
        }
    }
}
