package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.ConnectionResetException;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.internal.LoopCore;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** A simulated stream, used through the driver seam as a connection uses it, against a peer that starts paused. */
class StreamSeamTest implements StreamSocket.Listener {
    private static final int RECEIVE_BUFFER = 1000;
    private static final int SEND_BUFFER = 9000;

    private final List<String> events = new ArrayList<>();
    private final Lines peer = new Lines();
    private Simulation simulation;
    private LoopCore core;
    private StreamSocket socket;
    private Segment lines;

    @BeforeEach
    void keep(Simulation given) {
        simulation = given;
    }

    private void connect(boolean hiddenDelivery) throws Exception {
        simulation.faults().none().socketBuffers(RECEIVE_BUFFER).sendBuffers(SEND_BUFFER);
        simulation.faults().hiddenDelivery(hiddenDelivery ? 1 : 0);
        Host db = simulation.host("db");
        Lines.serve(db.group(), peer);
        core = LoopCore.of(simulation.host("app").group().next());
        onLoop(() -> {
            lines = core.pool().take(SEND_BUFFER);
            while (lines.length() < SEND_BUFFER) {
                lines.memory.put(lines.tail++, (byte) '\n');
            }
            socket = core.network().openStream(StandardProtocolFamily.INET);
            socket.attach(core.driver(), this);
            socket.connect(new InetSocketAddress(db.address(), Lines.PORT));
        });
        peer.channel.pause();
        assertThat(onLoop(() -> {})).isEmpty();
    }

    /** Returns the events of the second that follows. */
    private List<String> onLoop(Simulation.Action action) throws Exception {
        events.clear();
        core.loop()
                .submit(() -> {
                    action.run();
                    return null;
                })
                .sync();
        simulation.runFor(Duration.ofSeconds(1));
        return events;
    }

    /** Fills both kernels, lets the peer's take its share, and leaves a send in flight that a ninth is free for. */
    private void blockASend() throws Exception {
        onLoop(() -> {
            assertThat(socket.send(lines, SEND_BUFFER)).isEqualTo(SEND_BUFFER);
            assertThat(socket.send(lines, SEND_BUFFER)).isEqualTo(StreamSocket.IN_FLIGHT);
        });
        assertThat(events).isEmpty();
    }

    @SimulationTest(seeds = 3)
    void theCountFallsLongBeforeABlockedSendEndsAndOutlastsAReset() throws Exception {
        connect(false);
        blockASend();
        assertThat(socket.undeliveredBytes()).isEqualTo(SEND_BUFFER - RECEIVE_BUFFER);
        assertThat(onLoop(socket::check)).containsExactly("checked");
        assertThat(onLoop(peer.channel::abort)).containsExactly("sendFailed ConnectionResetException");
        assertThat(socket.undeliveredBytes()).isEqualTo(SEND_BUFFER - RECEIVE_BUFFER);
        assertThat(onLoop(socket::check)).containsExactly("checked");
    }

    @SimulationTest(seeds = 3)
    void withNoCountACheckTriesTheSendAgain() throws Exception {
        connect(true);
        blockASend();
        assertThat(socket.undeliveredBytes()).isEqualTo(StreamSocket.UNKNOWN);
        assertThat(onLoop(socket::check)).containsExactly("sent " + RECEIVE_BUFFER, "checked");
    }

    @SimulationTest(seeds = 4)
    void aCheckFindsAResetThatMayHaveDestroyedTheInput() throws Exception {
        boolean lossy = simulation.seed() % 2 == 0;
        connect(false);
        simulation.faults().lossyResets(lossy ? 1 : 0);
        onLoop(() -> peer.channel.write("last"));
        assertThat(onLoop(peer.channel::abort)).isEmpty();
        assertThat(onLoop(socket::check)).containsExactly("checked ConnectionResetException");
        assertThat(onLoop(() -> socket.setReading(true)))
                .isEqualTo(lossy ? List.of("endOfInput") : List.of("received 5", "endOfInput"));
        assertThatThrownBy(() -> socket.send(lines, 1)).isInstanceOf(ConnectionResetException.class);
    }

    @SimulationTest(seeds = 3)
    void inputThatMeetsAClosedSocketDestroysWhatItHadYetToSend() throws Exception {
        connect(false);
        onLoop(() -> socket.send(lines, SEND_BUFFER));
        assertThat(onLoop(() -> {
                    socket.check();
                    socket.close();
                }))
                .containsExactly("closed");
        onLoop(() -> peer.channel.write("too late"));
        peer.channel.resume();
        assertThat(peer.awaitClose(simulation)).isInstanceOf(ConnectionResetException.class);
        assertThat(peer.received).hasSize(RECEIVE_BUFFER);
    }

    private void failed(String event, IOException cause) {
        events.add(cause == null ? event : event + " " + cause.getClass().getSimpleName());
    }

    @Override
    public void connected() {
        events.add("connected");
    }

    @Override
    public void connectFailed(IOException cause) {
        failed("connectFailed", cause);
    }

    @Override
    public void received(Segment data) {
        events.add("received " + data.length());
        data.release();
    }

    @Override
    public void endOfInput() {
        events.add("endOfInput");
    }

    @Override
    public void receiveFailed(IOException cause) {
        failed("receiveFailed", cause);
    }

    @Override
    public void sent(long bytes) {
        events.add("sent " + bytes);
    }

    @Override
    public void sendFailed(IOException cause) {
        failed("sendFailed", cause);
    }

    @Override
    public void checked(IOException failure) {
        failed("checked", failure);
    }

    @Override
    public void closed() {
        events.add("closed");
    }
}
