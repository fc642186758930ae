package io.gyre.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.BlockingChannel;
import io.gyre.channel.Channel;
import io.gyre.channel.ChannelGroup;
import io.gyre.channel.ChannelGroup.SlowPolicy;
import io.gyre.channel.Channels;
import io.gyre.channel.Filter;
import io.gyre.channel.Handler;
import io.gyre.channel.Initializer;
import io.gyre.channel.Layer;
import io.gyre.channel.Pipeline;
import io.gyre.channel.ServerBootstrap;
import io.gyre.channel.Stage;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import io.gyre.contract.Wire.Remote;
import java.time.Duration;
import java.util.List;

/** A message means the same however it travels: a lent frame inside it lasts, and its boundaries stay. */
class WrappedFrameTest {
    private static final String FRAMES = "\3one\3two\5three";

    /** A user's message with a lent frame inside. */
    private record Packet(Buffer frame) {
        String text() {
            return frame.getString(0, frame.size(), UTF_8);
        }
    }

    private static Pipeline<Packet, Packet> packets(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(Codecs.lentLengthPrefixed(1))
                .add(Layer.<Buffer, Packet, Packet, Buffer>mapping(
                        Packet::new, packet -> new Buffer().write(packet.text().getBytes(UTF_8))));
    }

    private static void expectEcho(Rig rig, Initializer<Buffer, Buffer, Packet> pipeline) throws Exception {
        for (Wire wire : Wire.values()) {
            Remote peer = wire.open(rig, pipeline);
            peer.send(FRAMES);
            peer.expect(FRAMES);
        }
        assertThat(rig.logged()).isEmpty();
    }

    @OnEachTransport
    void itWaitsBehindAPause(Rig rig) throws Exception {
        var pausing = new Filter<Packet, Packet>() {
            @Override
            public void onMessage(StageContext<Packet, Packet> context, Packet packet) {
                context.deliver(packet);
                context.channel().pause();
                context.channel().loop().execute(context.channel()::resume);
            }
        };
        expectEcho(rig, p -> packets(p).add(pausing).handle(Channel::write));
    }

    @OnEachTransport
    void itWaitsInAStageInEitherDirection(Rig rig) throws Exception {
        var delaying = new Filter<Packet, Packet>() {
            @Override
            public void onMessage(StageContext<Packet, Packet> context, Packet packet) {
                var _ = context.schedule(() -> context.deliver(packet), Duration.ZERO);
            }
        };
        expectEcho(rig, p -> packets(p).add(delaying).handle(Channel::write));
        expectEcho(rig, p -> packets(p).add(new Gathering<Packet, Packet>()).handle(Channel::write));
    }

    @OnEachTransport
    void itGoesToAnotherThread(Rig rig) throws Exception {
        expectEcho(rig, p -> packets(p).handle(Channels.<Packet, Packet>offload(Channel::write)));
        expectEcho(
                rig,
                p -> BlockingChannel.serve(packets(p), session -> {
                    for (Packet packet : List.of(session.receive(), session.receive(), session.receive())) {
                        session.send(packet);
                    }
                }));
    }

    @OnEachTransport
    void itTravelsAsAnEvent(Rig rig) throws Exception {
        var firing = new Filter<Packet, Packet>() {
            @Override
            public void onMessage(StageContext<Packet, Packet> context, Packet packet) {
                context.fire(packet);
                context.deliver(packet);
            }
        };
        for (boolean fromStage : new boolean[] {true, false}) {
            var handler = new Handler<Packet, Packet>() {
                @Override
                public void onMessage(Channel<Packet> channel, Packet packet) {
                    if (!fromStage) {
                        channel.fire(packet);
                    }
                }

                @Override
                public void onEvent(Channel<Packet> channel, Object event) {
                    if (event instanceof Packet packet) {
                        channel.write(packet);
                    }
                }
            };
            expectEcho(rig, p -> (fromStage ? packets(p).add(firing) : packets(p)).handle(handler));
        }
    }

    @OnEachTransport
    void itIsWrittenOrBroadcastToChannelsOnAnyLoop(Rig rig) throws Exception {
        for (var loops : List.of(rig.group(), rig.newGroup(1))) {
            var target = new Probe<Packet, Packet>(rig.loop());
            Remote reader = Wire.PLAIN.open(
                    rig,
                    new ServerBootstrap().group(loops),
                    p -> packets(p).add(new Gathering<Packet, Packet>()).handle(target));
            Channel<Packet> to = target.channel();
            Wire.PLAIN
                    .open(rig, p -> packets(p).handle((_, packet) -> to.write(packet)))
                    .send(FRAMES);
            reader.expect(FRAMES);

            var group = new ChannelGroup<Packet>(SlowPolicy.close());
            group.add(to);
            Wire.PLAIN
                    .open(rig, p -> packets(p).handle((_, packet) -> group.broadcast(packet)))
                    .send(FRAMES);
            reader.expect(FRAMES);
        }
        assertThat(rig.logged()).isEmpty();
    }

    /** Cuts the stream into frames that have a byte of length. */
    private static final class Framer implements Stage<Buffer, Bytes, Buffer, Buffer> {
        @Override
        public void onMessage(StageContext<Bytes, Buffer> context, Buffer in) {
            while (!in.isEmpty() && in.size() > in.getByte(0)) {
                context.deliver(in.readBytes(in.readByte()));
            }
        }

        @Override
        public void onWrite(StageContext<Bytes, Buffer> context, Buffer out) {
            context.write(out);
        }
    }

    @OnEachTransport
    void buffersKeepTheirBoundariesBehindAStageThatCutsTheStream(Rig rig) throws Exception {
        Layer<Bytes, Buffer, Buffer, Buffer> payloads = Layer.mapping(frame -> new Buffer().write(frame), out -> out);
        Layer<Buffer, Buffer, Buffer, Buffer> encoding = Layer.encoding((bytes, out) -> out.write(bytes));
        for (Wire wire : Wire.values()) {
            for (boolean offloaded : new boolean[] {false, true}) {
                var sizes = new Trace(rig.loop());
                Handler<Buffer, Buffer> handler = (channel, payload) -> {
                    sizes.add(payload.size());
                    channel.pause();
                    channel.loop().execute(channel::resume);
                };
                Remote peer = wire.open(
                        rig,
                        p -> p.add(new Framer())
                                .add(payloads)
                                .add(new Filter<Buffer, Buffer>() {})
                                .add(encoding)
                                .handle(offloaded ? Channels.offload(handler) : handler));
                peer.send("\2ab\0\1c\3def");
                sizes.expect(2, 0, 1, 3);
            }
        }
    }
}
