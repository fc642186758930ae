package io.gyre.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.contract.Descriptors;
import io.gyre.transport.Transport.Status;
import java.io.IOException;
import java.nio.channels.spi.SelectorProvider;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class TransportTest {
    private static final String REMEDY = "start java with --enable-native-access=ALL-UNNAMED";

    @Test
    void aNameGivesThatTransportOrFailsWithTheListedReason() {
        assertThat(Transport.probeAll()).extracting(Status::name).contains("io_uring", "epoll", "kqueue", "nio");
        for (Status status : Transport.probeAll()) {
            if (status.available()) {
                assertThat(Transport.named(status.name()).name()).isEqualTo(status.name());
            } else {
                assertThatThrownBy(() -> Transport.named(status.name()))
                        .isInstanceOf(UnsupportedOperationException.class)
                        .hasMessageContainingAll(status.name(), status.reason())
                        .hasMessageNotContaining("\n");
            }
        }
    }

    @Test
    void autoTakesTheFirstThatWorksButNeverKqueue() {
        List<Status> candidates = Transport.probeAll().stream()
                .filter(status -> !status.name().equals("kqueue"))
                .toList();
        List<Status> passedOver = Transport.auto().passedOver();
        assertThat(candidates.subList(0, passedOver.size())).isEqualTo(passedOver);
        assertThat(passedOver).noneMatch(Status::available);
        assertThat(Transport.named("auto").name())
                .isEqualTo(candidates.get(passedOver.size()).name());
    }

    @Test
    void probingLeavesNoDescriptorOpen() {
        Set<String> before = Descriptors.open();
        assertThat(Transport.probeAll()).isNotEmpty();
        assertThat(Descriptors.open()).isSubsetOf(before);
    }

    @Test
    void badArgumentsSayWhatWouldDo() {
        assertThatThrownBy(() -> Transport.named("poll"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("'poll'", "auto", "epoll", "nio");
        assertThatThrownBy(() -> Transport.nio(SelectorProvider.provider(), -1))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void kqueueSaysThatItNeedsMacOs() {
        assertThatThrownBy(() -> Transport.named("kqueue")).hasMessageContainingAll("needs macOS", "auto or nio");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void whenNativeAccessIsDeniedAutoTakesNioAndANameFails() throws Exception {
        assertThat(ChildJvm.run(List.of(), Choose.class, "--illegal-native-access=deny"))
                .contains("auto carried data on nio", "epoll: unavailable: native access is not enabled; " + REMEDY)
                .contains("the epoll transport is unavailable: the JVM denies native access; " + REMEDY)
                .doesNotContain("WARNING");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void withNoFlagAutoTakesNioWithoutAWarningAndANameStillWorks() throws Exception {
        String printed = ChildJvm.run(List.of(), Choose.class);
        assertThat(printed.substring(0, printed.indexOf("by name")))
                .contains("auto carried data on nio", REMEDY)
                .doesNotContain("WARNING");
        assertThat(printed).contains("named carried data on epoll");
    }

    public static final class Choose {
        private Choose() {}

        public static void main(String[] arguments) throws IOException {
            Transport auto = Transport.auto();
            use("auto", auto);
            auto.passedOver().forEach(System.out::println);
            System.out.println("by name");
            try {
                use("named", Transport.named("epoll"));
            } catch (UnsupportedOperationException e) {
                System.out.println(e.getMessage());
            }
        }

        private static void use(String how, Transport transport) throws IOException {
            try (Rig rig = new Rig(transport)) {
                Rig.Pair pair = rig.pair();
                rig.write(pair.peer(), Rig.pattern(10));
                assertThat(pair.ours().receive(10)).isEqualTo(Rig.pattern(10));
                System.out.println(how + " carried data on " + transport);
            }
        }
    }
}
