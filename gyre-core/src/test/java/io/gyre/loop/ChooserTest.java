package io.gyre.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.loop.internal.LoopCore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChooserTest {
    private final Stepper sim = new Stepper(builder -> builder.threads(3).chooser(Chooser.leastLoaded()));

    @ParameterizedTest
    @ValueSource(longs = {0, Integer.MAX_VALUE - 5L, (1L << 32) - 5, Long.MAX_VALUE - 5})
    void roundRobinKeepsItsOrderWhereACounterWouldOverflow(long start) {
        for (int size = 1; size <= 8; size++) {
            var chooser = new RoundRobin(start);
            int first = chooser.nextIndex(size);
            for (int i = 1; i < 20; i++) {
                assertThat(chooser.nextIndex(size)).isEqualTo((first + i) % size);
            }
        }
    }

    @Test
    void aUsersChooserIsObeyed() {
        var last = new Stepper(builder -> builder.threads(3).chooser(List::getLast));

        assertThat(last.group.next()).hasToString("gyre-2");
    }

    private Map<String, Long> place(int channels) {
        return Stream.generate(() -> LoopCore.place(sim.group))
                .limit(channels)
                .collect(Collectors.groupingBy(EventLoop::name, Collectors.counting()));
    }

    @Test
    void aBurstEvensOutTheLoopsBeforeAnyChannelHasArrived() {
        sim.onLoop(
                () -> Stream.generate(() -> new FakeMember(sim.core)).limit(6).forEach(FakeMember::join));

        assertThat(place(24)).isEqualTo(Map.of("gyre-0", 4L, "gyre-1", 10L, "gyre-2", 10L));
    }

    @Test
    void aPlacementThatHasEndedNoLongerCounts() {
        place(9);
        sim.core.placementDone();
        sim.core.placementDone();

        assertThat(place(2)).isEqualTo(Map.of("gyre-0", 2L));
    }

    @Test
    void aBusyLoopIsSparedUntilItCalmsDown() {
        sim.onLoop(() -> sim.now += 900_000_000);
        assertThat(place(20)).isEqualTo(Map.of("gyre-1", 10L, "gyre-2", 10L));

        sim.advance(Duration.ofSeconds(2));
        assertThat(place(10)).isEqualTo(Map.of("gyre-0", 10L));
    }

    @Test
    void equalLoopsTakeTasksInTurn() {
        assertThat(Stream.generate(sim.group::next).limit(3)).containsExactlyElementsOf(sim.group);
    }
}
