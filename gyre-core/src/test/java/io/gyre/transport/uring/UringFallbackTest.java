package io.gyre.transport.uring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gyre.loop.EventLoopGroup;
import io.gyre.transport.ChildJvm;
import io.gyre.transport.Transport;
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
    private static List<String> choiceOfChildJvm(String... flags) throws Exception {
        return ChildJvm.run(List.of(), Choose.class, flags).lines().toList();
    }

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
            427 | EINVAL | the ring of receive buffers | update the kernel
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
        List<String> lines = choiceOfChildJvm(ChildJvm.NATIVE_ACCESS, "-DlockedMemory=65536");
        assertThat(lines.getFirst()).isEqualTo("epoll");
        assertThat(lines.get(1)).contains("io_uring", "short of locked memory", "ulimit -l");
    }

    @Test
    void autoTakesNioWhenNativeAccessIsDenied() throws Exception {
        List<String> lines = choiceOfChildJvm("--illegal-native-access=deny");
        assertThat(lines.getFirst()).isEqualTo("nio");
        assertThat(lines.get(1)).contains("io_uring", ChildJvm.NATIVE_ACCESS);
    }

    @Test
    void aRingShrinksToFitTheLockedMemory() throws Exception {
        Transport transport = TestRings.sized(4096, 8192, 16);
        long received = Sandbox.onOwnThread(() -> {
            Sandbox.refuseRingsFrom(128);
            try (Rig rig = new Rig(transport)) {
                Rig.Link link = rig.link();
                link.peer().send(1000);
                rig.runUntil(() -> link.end().received == link.peer().sent);
                return link.end().received;
            }
        });
        assertThat(received).isEqualTo(1000);
    }

    @Test
    void aGroupForWhichNoRingFitsSaysWhy() throws Exception {
        Transport transport = TestRings.standard();
        Throwable failure = Sandbox.onOwnThread(() -> {
            Sandbox.refuseRingsFrom(1);
            return catchThrowable(() ->
                    EventLoopGroup.builder().threads(1).transport(transport).build());
        });
        assertThat(failure).hasMessageContainingAll("short of locked memory", "ulimit -l");
    }

    /** Prints what {@code auto} takes, and what it passes over. */
    static final class Choose {
        private Choose() {}

        public static void main(String[] arguments) throws Throwable {
            Integer limit = Integer.getInteger("lockedMemory");
            if (limit != null) {
                Sandbox.limitLockedMemory(limit);
                if (!kernelCountsRings()) {
                    Sandbox.refuseRingsFrom(limit / Uapi.SQE_BYTES);
                }
            }
            Transport chosen = Transport.auto();
            System.out.println(chosen.name());
            chosen.passedOver().forEach(System.out::println);
        }

        private static boolean kernelCountsRings() {
            try {
                new Ring(new RingSizes(4096, 4096, 1)).close();
                return false;
            } catch (Refusal e) {
                return true;
            }
        }
    }
}
