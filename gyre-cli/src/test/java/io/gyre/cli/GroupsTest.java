package io.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.gyre.loop.EventLoopGroup;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GroupsTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whenOneGroupFallsBackTheOtherFollows(boolean bossFails) {
        Transport first = Transport.auto();
        assumeFalse(first.name().equals("nio"), "there is nothing after NIO");
        try (var groups = Groups.build(settings(1, bossFails), settings(2, !bossFails), first)) {
            assertThat(groups.boss().transport().name())
                    .isEqualTo(groups.workers().transport().name())
                    .isNotEqualTo(first.name());
            assertThat(groups.workers().isShutdown()).isFalse();
        }
    }

    private static EventLoopGroup.Builder settings(int threads, boolean failOnce) {
        var failing = new AtomicBoolean(failOnce);
        return EventLoopGroup.builder().threads(threads).taskQueues(() -> {
            if (failing.getAndSet(false)) {
                throw new UncheckedIOException(new IOException("no memory"));
            }
            return new ConcurrentLinkedQueue<>();
        });
    }
}
