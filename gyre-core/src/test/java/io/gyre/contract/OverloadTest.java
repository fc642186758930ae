package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.until;
import static io.gyre.contract.Samples.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.internal.LoopCore;
import io.gyre.transport.Transport;
import java.net.StandardSocketOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The group's limit on buffer memory, and what Flight Recorder hears of limits. */
class OverloadTest {
    private static final int BUDGET = 32 * MIB;

    private record Link(Peer peer, Probe<Buffer, Buffer> probe) {
        void refer(Bytes value) throws Exception {
            Channel<Buffer> channel = probe.channel();
            await(channel.loop().submit(() -> channel.write(new Buffer().write(value))));
        }

        /** Queues pooled bytes that the peer does not read. */
        void queue(int bytes) throws Exception {
            Channel<Buffer> channel = probe.channel();
            Buffer copied = new Buffer();
            // Pieces this small are copied into the pool, where a large value would only be referred to.
            byte[] piece = new byte[1024];
            await(channel.loop().submit(() -> {
                for (int i = 0; i < bytes / piece.length; i++) {
                    channel.write(copied.write(piece));
                }
            }));
        }
    }

    private static Link link(Rig rig, EventLoopGroup group, Limits limits) throws Exception {
        var probe = new Probe<Buffer, Buffer>(rig.loop());
        Peer peer = rig.connectNarrow(rig.bind(new ServerBootstrap()
                .group(rig.group(), group)
                .childOption(StandardSocketOptions.SO_SNDBUF, Rig.SMALL_BUFFER)
                .childLimits(limits)
                .maxConnections(1)
                .childPipeline(p -> p.handle(probe))));
        probe.channel().setBackPressure(false);
        return new Link(peer, probe);
    }

    private static EventLoopGroup limitedGroup(Rig rig) {
        return rig.newGroup(builder -> builder.threads(2).maxBufferBytes(BUDGET));
    }

    @OnEachTransport
    void atTheLimitTheHeaviestChannelThatIsNotExemptIsClosed(Rig rig) throws Exception {
        EventLoopGroup group = limitedGroup(rig);
        Link exempt = link(rig, group, Limits.DEFAULT);
        Link heavy = link(rig, group, Limits.DEFAULT);
        Link light = link(rig, group, Limits.DEFAULT);
        exempt.probe.channel().setExemptFromMemoryLimit(true);
        heavy.queue(14 * MIB);
        light.queue(MIB);
        exempt.queue(18 * MIB);

        assertThat(heavy.probe.expectFailure(LimitExceededException.class).limit())
                .isEqualTo("maxBufferBytes");
        assertThat(light.peer.read(MIB)).hasSize(MIB);
        assertThat(light.probe.channel().isOpen()).isTrue();
        assertThat(exempt.probe.channel().isOpen()).isTrue();
    }

    @OnEachTransport
    void nearTheLimitChannelsWithQueuedWritesStopReadingUntilMemoryIsFreed(Rig rig) throws Exception {
        EventLoopGroup group = limitedGroup(rig);
        Link hog = link(rig, group, Limits.DEFAULT);
        Link queued = link(rig, group, Limits.DEFAULT);
        Link clear = link(rig, group, Limits.DEFAULT);
        hog.queue(24 * MIB);
        queued.queue(MIB);

        queued.peer.send("waits");
        clear.peer.send("flows");
        clear.probe.expectBytes(Bytes.of("flows"));
        await(queued.probe.channel().loop().submit(() -> {}));
        queued.probe.trace().expectNothing();
        hog.probe.channel().abort();
        queued.probe.expectBytes(Bytes.of("waits"));
    }

    @OnEachTransport
    void valuesThatWaitInQueuesCountButASharedOneOnlyOnce(Rig rig) throws Exception {
        EventLoopGroup group = limitedGroup(rig);
        Bytes shared = Bytes.copyOf(new byte[12 * MIB]);
        List<Link> audience = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            audience.add(link(rig, group, Limits.DEFAULT));
            audience.getLast().refer(shared);
        }
        Link heavy = link(rig, group, Limits.DEFAULT);
        heavy.refer(Bytes.copyOf(new byte[21 * MIB]));

        assertThat(heavy.probe.expectFailure(LimitExceededException.class).limit())
                .isEqualTo("maxBufferBytes");
        for (Link link : audience) {
            assertThat(link.peer.read(shared.size())).hasSize(shared.size());
        }
        for (EventLoop loop : group) {
            await(loop.submit(() -> LoopCore.of(loop).pool().trim()));
        }
        assertThat(LoopCore.of(group.next()).pool().budget().allocated()).isLessThan(shared.size());
    }

    @Test
    void flightRecorderHearsOfBackPressureLimitsAndEachConnectionsLife(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("events.jfr");
        String name;
        try (var recording = new Recording()) {
            recording.start();
            try (var rig = new Rig(Transport.auto())) {
                Link link = link(rig, rig.group(), Limits.DEFAULT.withMaxQueuedBytes(2 * MIB));
                Channel<Buffer> channel = link.probe.channel();
                name = channel.toString();
                link.queue(MIB);
                link.peer.read(MIB);
                until("it is writable again", channel::isWritable);
                link.queue(3 * MIB);
                link.probe.expectFailure(LimitExceededException.class);
            }
            recording.dump(file);
        }
        List<RecordedEvent> events = RecordingFile.readAllEvents(file);
        assertThat(named(events, "io.gyre.BackPressure"))
                .map(event -> event.getBoolean("congested"))
                .containsSubsequence(true, false, true);
        assertThat(named(events, "io.gyre.LimitReached"))
                .map(event -> event.getString("limit"))
                .containsExactly("maxConnections", "maxQueuedBytes");
        assertThat(named(events, "io.gyre.Connection")).singleElement().satisfies(event -> {
            assertThat(event.getString("channel")).isEqualTo(name);
            assertThat(event.getString("cause")).contains("maxQueuedBytes");
            assertThat(event.getDuration("lifetime")).isPositive();
        });
    }

    private static List<RecordedEvent> named(List<RecordedEvent> events, String name) {
        return events.stream()
                .filter(event -> event.getEventType().getName().equals(name))
                .sorted(Comparator.comparing(RecordedEvent::getStartTime))
                .toList();
    }
}
