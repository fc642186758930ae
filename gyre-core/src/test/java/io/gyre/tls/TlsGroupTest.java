package io.gyre.tls;

import static io.gyre.contract.Rig.await;
import static io.gyre.tls.Pki.SERVER;
import static io.gyre.tls.Pki.TLS13;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.channel.Channel;
import io.gyre.channel.ChannelGroup;
import io.gyre.channel.ChannelGroup.SlowPolicy;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.channel.Server;
import io.gyre.codec.Codecs;
import io.gyre.contract.OnEachTransport;
import io.gyre.contract.Rig;
import java.util.concurrent.CompletableFuture;

/** A group's members behind TLS. */
class TlsGroupTest {
    private static final String LINE = "x".repeat(999);

    private static Server serve(Rig rig, ChannelGroup<String> group) throws Exception {
        return rig.bind(rig.server()
                .childOption(SO_SNDBUF, 200_000)
                .childLimits(Limits.DEFAULT.withWaterMarks(1024, 4096))
                .childPipeline(pipeline -> {
                    Channel<String> channel =
                            pipeline.add(SERVER.newStage()).add(Codecs.lines()).handle(Channel::write);
                    group.add(channel);
                    return channel;
                }));
    }

    private static TlsPeer join(Rig rig, Server server) throws Exception {
        TlsPeer peer = TlsPeer.connect(rig, server, TLS13);
        peer.expectEcho("ready\n");
        return peer;
    }

    @OnEachTransport
    void aBurstThatTheSocketTakesReachesEveryMemberThoughItWasEncodedOnce(Rig rig) throws Exception {
        var group = new ChannelGroup<String>(SlowPolicy.close());
        Server server = serve(rig, group);
        TlsPeer first = join(rig, server);
        TlsPeer second = join(rig, server);
        await(rig.loop().submit(() -> {
            for (int i = 0; i < 150; i++) {
                var _ = group.broadcastEncoded(LINE, Codecs.lines().encoder());
            }
        }));
        first.expect((LINE + "\n").repeat(150));
        second.expect((LINE + "\n").repeat(150));
    }

    private static void expectEviction(ChannelGroup<String> group) throws Exception {
        Rig.until("it has joined", () -> group.size() == 1);
        Channel<String> member = group.iterator().next();
        for (CompletableFuture<Integer> taken = group.broadcast(LINE);
                taken.get() == 1;
                taken = group.broadcast(LINE)) {
            assertThat(member.queuedBytes()).isLessThan(256 * 1024);
        }
        assertThatThrownBy(() -> await(member.closeFuture()))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("highWaterMark");
    }

    @OnEachTransport
    void aMemberThatStopsReadingIsSlow(Rig rig) throws Exception {
        var group = new ChannelGroup<String>(SlowPolicy.close());
        join(rig, serve(rig, group)).tcp().socket().setOption(SO_RCVBUF, Rig.SMALL_BUFFER);
        expectEviction(group);
    }

    @OnEachTransport
    void aMemberThatNeverShakesHandsIsSlow(Rig rig) throws Exception {
        var group = new ChannelGroup<String>(SlowPolicy.close());
        rig.connect(serve(rig, group));
        expectEviction(group);
    }
}
