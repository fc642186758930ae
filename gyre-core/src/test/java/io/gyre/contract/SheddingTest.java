package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.until;
import static io.gyre.contract.Samples.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.channel.Channel;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.internal.LoopCore;
import java.net.StandardSocketOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A crowd that pushes a group past its memory limit faster than a turn can end, on real sockets and threads. */
class SheddingTest {
    private static final long LIMIT = 8 * MIB;
    private static final long MOST = LIMIT + LIMIT / 4;
    private static final int CROWD = 400;
    private static final String LONG_START = "x".repeat(60_000);

    private final List<Channel<String>> channels = new CopyOnWriteArrayList<>();

    private static EventLoopGroup limitedGroup(Rig rig, int loops) {
        return rig.newGroup(builder -> builder.threads(loops).maxBufferBytes(LIMIT));
    }

    private static MemoryBudget budgetOf(EventLoopGroup group) {
        return LoopCore.of(group.iterator().next()).pool().budget();
    }

    private Server serveLines(Rig rig, EventLoopGroup group) throws Exception {
        channels.clear();
        return rig.bind(new ServerBootstrap().group(rig.group(), group).childPipeline(pipeline -> {
            Channel<String> channel = pipeline.add(Codecs.lines()).handle(Channel::write);
            channels.add(channel);
            return channel;
        }));
    }

    /** The peers are in the same order as their channels. */
    private List<Peer> connect(Rig rig, Server server, int count) throws Exception {
        List<Peer> peers = new ArrayList<>();
        while (peers.size() < count) {
            peers.add(rig.connect(server));
            peers.getLast().expectEcho("\n");
        }
        return peers;
    }

    private long openChannels() {
        return channels.stream().filter(Channel::isOpen).count();
    }

    @OnEachTransport
    void aCrowdThatArrivesInOneTurnIsShedAndSmallHoldersAreSpared(Rig rig) throws Exception {
        for (int loops : new int[] {1, 3}) {
            EventLoopGroup group = limitedGroup(rig, loops);
            Server server = serveLines(rig, group);
            List<Peer> small = connect(rig, server, 20);
            List<Peer> crowd = connect(rig, server, CROWD);
            List<HeldLoop> held = new ArrayList<>();
            group.forEach(loop -> held.add(new HeldLoop(loop)));
            for (Peer peer : small) {
                peer.send("he");
            }
            for (Peer peer : crowd) {
                peer.send(LONG_START);
            }
            held.forEach(HeldLoop::close);

            until("the crowd is shed", () -> openChannels() <= small.size() + LIMIT / LONG_START.length());
            for (Peer peer : small) {
                peer.send("llo\n");
                peer.expect("hello\n");
            }
            until("the group is within its limit", () -> !budgetOf(group).isExceeded());
            assertThat(budgetOf(group).peak()).isBetween(LIMIT, MOST);
            assertThat(openChannels() * LONG_START.length()).isGreaterThan(LIMIT / 2);
        }
        assertThat(rig.logged()).as("one line for each loop").hasSizeLessThanOrEqualTo(4);
    }

    @OnEachTransport
    void aBlockedLoopNeitherStopsTheOthersNorLetsThemPassTheLimit(Rig rig) throws Exception {
        EventLoopGroup group = limitedGroup(rig, 2);
        List<Peer> peers = connect(rig, serveLines(rig, group), 2 * CROWD);
        EventLoop free = channels.getFirst().loop();
        peers.getFirst().send("he");
        try (var _ = new HeldLoop(channels.get(1).loop())) {
            for (int i = 1; i < peers.size(); i++) {
                if (channels.get(i).loop() == free) {
                    peers.get(i).send(LONG_START);
                }
            }
            until("the crowd is shed", () -> openChannels() <= CROWD + MOST / LONG_START.length());
            peers.getFirst().send("llo\n");
            peers.getFirst().expect("hello\n");
        }
        until("the group is within its limit", () -> !budgetOf(group).isExceeded());
        assertThat(budgetOf(group).peak()).isLessThanOrEqualTo(MOST);
    }

    @OnEachTransport
    void oneCallbackThatWritesToManyStuckReadersStaysWithinTheLimit(Rig rig) throws Exception {
        EventLoopGroup group = limitedGroup(rig, 2);
        List<Channel<Bytes>> readers = new CopyOnWriteArrayList<>();
        Server server = rig.bind(new ServerBootstrap()
                .group(rig.group(), group)
                .childOption(StandardSocketOptions.SO_SNDBUF, Rig.SMALL_BUFFER)
                .childPipeline(pipeline -> {
                    Channel<Bytes> channel =
                            pipeline.add(Codecs.lengthPrefixed(4)).handle(Channel::write);
                    readers.add(channel);
                    return channel;
                }));
        for (int i = 0; i < 100; i++) {
            rig.connectNarrow(server);
        }
        until("all are open", () -> readers.size() == 100);

        Bytes frame = Bytes.copyOf(new byte[2000]);
        EventLoop loop = readers.getFirst().loop();
        await(loop.submit(() -> {
            for (int i = 0; i < 400; i++) {
                readers.stream().filter(reader -> reader.loop() == loop).forEach(reader -> reader.write(frame));
            }
        }));

        until("the group is within its limit", () -> !budgetOf(group).isExceeded());
        assertThat(budgetOf(group).peak()).isBetween(LIMIT, MOST);
        assertThat(readers).filteredOn(reader -> reader.loop() != loop).allMatch(Channel::isOpen);
    }
}
