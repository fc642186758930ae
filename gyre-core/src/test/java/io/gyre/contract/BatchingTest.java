package io.gyre.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Channel;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.transport.Transport;
import java.util.concurrent.atomic.AtomicInteger;

/** How many sends a batch takes, counted and not timed. */
class BatchingTest {
    @OnEachTransport
    void theRepliesToOneReadLeaveAsOneSend(Rig rig) throws Exception {
        var sends = new AtomicInteger();
        Transport counting = Tap.into(rig.transport(), call -> sends.addAndGet(call.startsWith("send") ? 1 : 0));
        Peer peer = rig.connect(rig.bind(new ServerBootstrap()
                .group(rig.newGroup(builder -> builder.transport(counting)))
                .childPipeline(p -> p.add(Codecs.lines()).handle(Channel::write))));
        for (int batch = 1; batch <= 10; batch++) {
            peer.expectEcho(Samples.lines(0, 64));
            assertThat(sends).hasValue(batch);
        }
    }
}
