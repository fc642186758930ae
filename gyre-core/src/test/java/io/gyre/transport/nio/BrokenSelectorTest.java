package io.gyre.transport.nio;

import static io.gyre.transport.Rig.pattern;
import static java.net.StandardProtocolFamily.INET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.driver.Driver;
import io.gyre.transport.ListenerProbe;
import io.gyre.transport.Rig;
import io.gyre.transport.Rig.Pair;
import io.gyre.transport.Transport;
import io.gyre.transport.nio.FaultyProvider.Fault;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BrokenSelectorTest {
    private final FaultyProvider provider = new FaultyProvider();

    @ParameterizedTest
    @EnumSource(names = {"SPINS", "THROWS"})
    void everyChannelMovesToANewSelectorWithWhatItWasWaitingFor(Fault fault) throws IOException {
        try (Rig rig = new Rig(Transport.nio(provider))) {
            ListenerProbe listener = rig.listen(INET, Rig.ANY_PORT);
            Pair reading = rig.pair();
            Pair paused = rig.pair();
            Pair sending = rig.pair();
            Pair closing = rig.pair();
            reading.ours().socket.setReading(true);
            sending.ours().send(pattern(16 << 20));
            assertThat(sending.ours().inFlight).isTrue();

            FaultyProvider.Breakable broken = provider.latest;
            broken.fault = fault;
            closing.ours().socket.close();
            rig.peer(listener.socket.localAddress());
            rig.write(reading.peer(), pattern(10));
            rig.write(paused.peer(), pattern(20));

            rig.until(() -> reading.ours().input.size() == 10 && listener.accepted.size() == 1);
            assertThat(rig.read(sending.peer(), 16 << 20)).isEqualTo(pattern(16 << 20));
            rig.expectEnd(closing.peer());
            assertThat(paused.ours().events).isEmpty();
            assertThat(paused.ours().receive(20)).isEqualTo(pattern(20));
            assertThat(rig.driver.rebuilds()).isOne();
            assertThat(broken.isOpen()).isFalse();

            rig.driver.wakeUp();
            rig.turn(Driver.FOREVER);
        }
    }

    @Test
    void theDefaultThresholdIs512() throws IOException {
        assertThat(spinsUntilRebuilt(Transport.nio(provider))).isEqualTo(512);
    }

    @Test
    void theThresholdCanBeChangedOrTurnedOff() throws IOException {
        assertThat(spinsUntilRebuilt(Transport.nio(provider, 3))).isEqualTo(3);
        assertThat(spinsUntilRebuilt(Transport.nio(provider, 0))).isEqualTo(-1);
    }

    private int spinsUntilRebuilt(Transport transport) throws IOException {
        try (Rig rig = new Rig(transport)) {
            provider.latest.fault = Fault.SPINS;
            for (int spins = 1; spins < 2000; spins++) {
                rig.turn(Driver.FOREVER);
                if (rig.driver.rebuilds() > 0) {
                    return spins;
                }
            }
            return -1;
        }
    }

    @Test
    void wakeUpsTimeoutsAndPollsAreNotSpinning() throws IOException {
        try (Rig rig = new Rig(Transport.nio(provider, 2))) {
            for (int i = 0; i < 10; i++) {
                rig.driver.wakeUp();
                rig.turn(Driver.FOREVER);
            }
            for (int i = 0; i < 10; i++) {
                rig.turn(1000);
                rig.turn(0);
            }
            assertThat(rig.driver.rebuilds()).isZero();
        }
    }

    @Test
    void aSpinningSelectorIsKeptUntilAnotherCanBeOpened() throws IOException {
        try (Rig rig = new Rig(Transport.nio(provider, 1))) {
            provider.latest.fault = Fault.SPINS;
            provider.outOfDescriptors = true;
            rig.turn(Driver.FOREVER);
            assertThat(rig.driver.rebuilds()).isZero();
            provider.outOfDescriptors = false;
            rig.turn(Driver.FOREVER);
            assertThat(rig.driver.rebuilds()).isOne();
        }
    }

    @Test
    void theDriverGivesUpWhenEverySelectorThrows() throws IOException {
        provider.faultOfNewSelectors = Fault.THROWS;
        try (Rig rig = new Rig(Transport.nio(provider))) {
            assertThatThrownBy(() -> rig.until(() -> false))
                    .isInstanceOf(IOException.class)
                    .hasMessage("select failed: injected, on 16 selectors in a row");
        }
    }
}
