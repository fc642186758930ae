package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Samples.KIB;
import static io.gyre.contract.Wanderer.nextLoop;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Handler;
import io.gyre.channel.Initializer;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import java.util.concurrent.CompletableFuture;

/** An accepted channel that a test moves, and the peer at its far end. */
record Side<W>(Channel<W> channel, Peer peer) {
    /** A movable channel in a new group of two loops. */
    static <W> Side<W> side(Rig rig, Initializer<Buffer, Buffer, W> initializer) throws Exception {
        return side(rig, rig.newGroup(2), true, initializer);
    }

    static <W> Side<W> side(Rig rig, EventLoopGroup group, boolean movable, Initializer<Buffer, Buffer, W> initializer)
            throws Exception {
        var accepted = new CompletableFuture<Channel<W>>();
        Peer peer = rig.connect(rig.bind(rig.server()
                .group(rig.group(), group)
                .childMovable(movable)
                .childOption(SO_SNDBUF, 64 * KIB)
                .childPipeline(pipeline -> {
                    Channel<W> channel = initializer.build(pipeline);
                    accepted.complete(channel);
                    return channel;
                })));
        return new Side<>(accepted.get(), peer);
    }

    static Initializer<Buffer, Buffer, String> lines(Handler<String, String> handler) {
        return pipeline -> pipeline.add(Codecs.lines()).handle(Channels.movable(handler));
    }

    static Initializer<Buffer, Buffer, Buffer> echo() {
        return pipeline -> pipeline.handle(Channels.<Buffer, Buffer>movable(Channel::write));
    }

    EventLoop move() throws Exception {
        EventLoop destination = nextLoop(channel);
        await(channel.moveTo(destination));
        assertThat(channel.loop()).isSameAs(destination);
        return destination;
    }

    void expectRefusal(String why) {
        EventLoop before = channel.loop();
        assertThatThrownBy(this::move).isInstanceOf(IllegalStateException.class).hasMessageContaining(why);
        assertThat(channel.loop()).isSameAs(before);
    }
}
