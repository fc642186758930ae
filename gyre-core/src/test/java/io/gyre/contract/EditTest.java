package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Codec;
import io.gyre.channel.Filter;
import io.gyre.channel.Handler;
import io.gyre.channel.Layer;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** An edit of a live pipeline falls exactly between what came before it and what is still to come. */
class EditTest {
    private static byte[] flipped(String text) {
        return FlipBits.flip(text.getBytes(UTF_8));
    }

    @OnEachTransport
    void aDecoderSearchesAgainWhatAFilterHasSinceRewritten(Rig rig) throws Exception {
        Bytes lf = Bytes.of("\n");
        expectSearchedAgain(rig, Codecs.lines(), "a", "bcd");
        expectSearchedAgain(rig, Codecs.delimited(lf), Bytes.of("a"), Bytes.of("bcd"));
        expectSearchedAgain(rig, Codecs.delimited(lf, Bytes.of(";")), Bytes.of("a"), Bytes.of("bcd"));
    }

    private static <T> void expectSearchedAgain(Rig rig, Codec<T, T> codec, T first, T second) throws Exception {
        long before = rig.loop().stats().bytesReceived();
        var probe = new Probe<T, T>(rig.loop());
        Peer peer = rig.connect(rig.serve(p -> p.add(codec).handle(probe)));
        Channel<T> channel = probe.channel();
        peer.send(flipped("a\nbc"));
        until("it is read", () -> rig.loop().stats().bytesReceived() == before + 4);
        await(rig.loop().submit(() -> channel.bytePosition().insert(new FlipBits())));
        peer.send(flipped("d\n"));
        probe.expect(first, second);
    }

    @OnEachTransport
    void whatARawHandlerLeftUnreadPassesANewFilter(Rig rig) throws Exception {
        List<UnaryOperator<Handler<Buffer, Buffer>>> places = List.of(handler -> handler, Channels::offload);
        for (var place : places) {
            for (boolean encoder : List.of(false, true)) {
                var seen = new Trace(rig.loop());
                Handler<Buffer, Buffer> handler = place.apply((channel, in) -> {
                    String next = in.readString(1, UTF_8);
                    seen.add(next);
                    Runnable insert = () -> channel.bytePosition().insert(new FlipBits());
                    if (next.equals("!") && channel.loop().inEventLoop()) {
                        insert.run();
                    } else if (next.equals("!")) {
                        await(channel.loop().submit(insert));
                    }
                });
                Layer<Buffer, Buffer, Buffer, Buffer> copying = Layer.encoding((bytes, out) -> out.write(bytes));
                Peer peer = rig.connect(rig.serve(p -> (encoder ? p.add(copying) : p).handle(handler)));
                peer.send(new byte[] {'!', ~'a', ~'b'});
                seen.expect("!", "a", "b");
            }
        }
    }

    @OnEachTransport
    void whatAStageHadGatheredTakesTheOldWay(Rig rig) throws Exception {
        var gathering = new Filter<String, String>() {
            final List<String> batch = new ArrayList<>();

            @Override
            public void onWrite(StageContext<String, String> context, String line) {
                batch.add(line);
            }

            @Override
            public void onFlush(StageContext<String, String> context) {
                batch.forEach(context::write);
                batch.clear();
            }
        };
        var probe = new Probe<String, String>(rig.loop());
        Peer peer =
                rig.connect(rig.serve(p -> p.add(Codecs.lines()).add(gathering).handle(probe)));
        Channel<String> channel = probe.channel();
        await(rig.loop().submit(() -> {
            var flip = new FlipBits();
            channel.write("before");
            channel.bytePosition().insert(flip);
            channel.write("within");
            channel.remove(flip);
            channel.write("after");
        }));
        peer.expect("before\n");
        assertThat(peer.read(7)).isEqualTo(flipped("within\n"));
        peer.expect("after\n");
    }
}
