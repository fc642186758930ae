package io.gyre.transport.uring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.Driver;
import io.gyre.transport.Transport;
import io.gyre.transport.internal.Networks;
import io.gyre.transport.posix.Errno;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UringDriverTest {
    private static Driver newDriver() throws IOException {
        return Networks.of(TestRings.standard()).newDriver(new SegmentPool(new MemoryBudget(1 << 20)));
    }

    private static long mappedRings() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("[io_uring]"))
                .count();
    }

    @ParameterizedTest
    @EnumSource
    void aPortIsFreeAsSoonAsItsListenerHasClosed(Rings rings) throws IOException {
        try (Rig rig = new Rig(rings.transport())) {
            SocketAddress address = rig.address;
            for (int i = 1; i <= 1000; i++) {
                rig.turn(0);
                rig.listening.close();
                int closes = i;
                rig.runUntil(() -> rig.listenersClosed == closes);
                rig.listen(address);
            }
            assertThat(rig.address).isEqualTo(address);
        }
    }

    @Test
    void aListenerThatClosesWithItsPollCompletedAcceptsNothing() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            rig.settle();
            List<Peer> peers = List.of(rig.dial(), rig.dial(), rig.dial());
            assertThat(rig.driver.await(Driver.FOREVER)).isTrue();
            rig.listening.close();
            rig.runUntil(() -> rig.listenersClosed == 1);
            assertThatThrownBy(peers.getFirst()::seesTheEnd).hasMessageContaining("reset");
            assertThat(rig.ends).isEmpty();
        }
    }

    @Test
    void wakeUpsSurviveAnOverflowingCompletionQueue() throws IOException {
        try (Rig rig = new Rig(TestRings.tiny())) {
            List<Rig.Link> links = new ArrayList<>();
            for (int i = 0; i < 10; i++) {
                links.add(rig.link());
            }
            for (int round = 1; round <= 20; round++) {
                rig.settle();
                links.forEach(link -> link.peer().send(1));
                rig.driver.wakeUp();
                int total = round;
                rig.runUntil(() -> links.stream().allMatch(link -> link.end().received == total));
                rig.settle();
                rig.driver.wakeUp();
                assertThat(rig.driver.await(Driver.FOREVER)).isFalse();
            }
        }
    }

    @Test
    void aLoopThatNeverWaitsStillSeesEveryEvent() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            List<Rig.Link> links = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                links.add(rig.link());
            }
            rig.settle();
            links.forEach(link -> link.peer().send(1));
            while (!links.stream().allMatch(link -> link.end().received == 1) && !Thread.interrupted()) {
                rig.turn(0);
            }
            assertThat(rig.ends).allMatch(end -> end.received == 1);
        }
    }

    @Test
    void anErrorInAListenerDoesNotReplayTheBatch() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            List<Rig.Link> links = List.of(rig.link(), rig.link(), rig.link());
            rig.settle();
            links.get(1).end().afterReceive = data -> {
                data.release();
                throw new StackOverflowError();
            };
            links.forEach(link -> link.peer().send(5));
            assertThatThrownBy(() -> rig.runUntil(() -> false)).hasCauseInstanceOf(StackOverflowError.class);
            rig.runUntil(() -> links.stream().allMatch(link -> link.end().received == 5));
        }
    }

    @ParameterizedTest
    @EnumSource
    void closingTheDriverEndsEveryRequestAndFreesEverything(Rings rings) throws IOException {
        Transport transport = rings.transport();
        long descriptors = Rig.descriptors("io_uring") + Rig.descriptors("eventfd");
        long mappings = mappedRings();
        try (Rig rig = new Rig(transport)) {
            List<Rig.Link> links = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                links.add(rig.link());
                links.getLast().end().write(i % 5 == 0 ? 64 << 20 : 10, SegmentPool.LARGEST);
            }
            rig.driver.close();
            rig.ends.forEach(End::scribbleAndRelease);
            assertThat(rig.pool.usedBytes()).isZero();
            for (Rig.Link link : links) {
                link.peer().channel.configureBlocking(true);
                assertThat(link.peer().seesTheEnd()).isTrue();
                assertThat(link.end().events).isEmpty();
            }
            rig.driver.wakeUp();
            assertThatThrownBy(() -> rig.driver.await(0)).isInstanceOf(IOException.class);
        }
        assertThat(Rig.descriptors("io_uring") + Rig.descriptors("eventfd")).isLessThanOrEqualTo(descriptors);
        assertThat(mappedRings()).isLessThanOrEqualTo(mappings);
    }

    @Test
    void aListenerMayCloseTheDriver() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            List<Rig.Link> links = List.of(rig.link(), rig.link(), rig.link());
            rig.settle();
            for (Rig.Link link : links) {
                link.end().afterReceive = data -> {
                    data.release();
                    rig.driver.close();
                };
                link.peer().send(5);
            }
            rig.runUntil(() -> rig.ends.stream().anyMatch(end -> end.received > 0));
            assertThat(rig.ends).filteredOn(end -> end.received > 0).hasSize(1);
            assertThat(rig.pool.usedBytes()).isZero();
        }
    }

    @Test
    void aLostCompletionIsFatalAndTheBuffersAreNeverReused() throws Exception {
        Transport transport = TestRings.standard();
        long kept = Sandbox.onOwnThread(() -> {
            try (Rig rig = new Rig(transport)) {
                Rig.Link link = rig.link();
                rig.settle();
                Sandbox.failOnThisThread(Uapi.SYS_ENTER, Errno.EBADR);
                assertThatThrownBy(() -> rig.driver.await(1)).hasMessageContaining("lost a completion");
                rig.driver.close();
                assertThat(((UringStream) link.end().socket).raw.fd()).isEqualTo(-1);
                return rig.pool.usedBytes();
            }
        });
        assertThat(kept).isEqualTo(16 * ReceiveBuffers.BUFFER_BYTES);
    }

    @ParameterizedTest
    @EnumSource(names = {"EINTR", "EAGAIN", "EBUSY"})
    void aPassingFailureToEnterIsNoError(Errno error) throws Exception {
        Driver driver = newDriver();
        boolean ready = Sandbox.onOwnThread(() -> {
            driver.start();
            try {
                Sandbox.failOnThisThread(Uapi.SYS_ENTER, error);
                return driver.await(Driver.FOREVER);
            } finally {
                driver.close();
            }
        });
        assertThat(ready).isFalse();
    }

    @Test
    void aVirtualThreadIsRefusedAndAPlatformThreadCanStillStart() throws Exception {
        Driver driver = newDriver();
        FutureTask<Void> start = new FutureTask<>(() -> {
            driver.start();
            return null;
        });
        Thread.startVirtualThread(start);
        assertThatThrownBy(start::get).cause().hasMessageContainingAll("virtual thread", "platform threads");

        driver.start();
        driver.wakeUp();
        assertThat(driver.await(Driver.FOREVER)).isFalse();
        driver.close();
    }

    @Test
    void oneThreadCanRunMoreRingsThanItHasIndexesFor() throws IOException {
        List<Rig> rigs = new ArrayList<>();
        try {
            for (int i = 0; i < 20; i++) {
                rigs.add(new Rig(TestRings.tiny()));
                assertThat(rigs.getLast().link().end().events).isEmpty();
            }
        } finally {
            for (Rig rig : rigs) {
                rig.close();
            }
        }
    }

    @Test
    void theRingsOfADefaultGroupFitTheUsualLimitOnLockedMemory() {
        for (int processors = 1; processors <= 192; processors++) {
            assertThat((2L * processors + 1)
                            * RingSizes.forProcessors(processors).lockedBytes())
                    .isLessThan(8 << 20);
        }
    }
}
