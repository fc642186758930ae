package io.gyre.examples.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Timeout;
import io.gyre.client.ClientException;
import io.gyre.examples.proxy.Plan.Answer;
import io.gyre.examples.proxy.Plan.Use;
import io.gyre.http.CallOptions;
import io.gyre.http.HttpClient;
import io.gyre.http.Request;
import io.gyre.http.Response;
import io.gyre.http.Upgrade;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;

/** The client's user in a simulated run. It makes one call as its plan says, and checks what comes back. */
final class PlannedCall {
    private final Plan plan;
    private final EventLoop loop;
    private final List<LoopFuture<?>> owed = new ArrayList<>();
    private LoopFuture<?> call;
    private int status;
    private boolean wasHinted;

    PlannedCall(Plan plan, EventLoop loop) {
        this.plan = plan;
        this.loop = loop;
    }

    EventLoop loop() {
        return loop;
    }

    void start(HttpClient client) {
        Request request = Request.of(plan.method(), "/plan?" + plan.id())
                .withHeader("Connection", "Hop")
                .withHeader("Hop", "1");
        CallOptions options = CallOptions.DEFAULT.withInterimListener(this::interim);
        if (plan.answer() == Answer.TUNNEL) {
            var tunnel = new Tunnel();
            call = client.upgrade(
                            request.withHeader("Upgrade", "echo"), options, (_, pipeline) -> pipeline.handle(tunnel))
                    .addListener(done -> {
                        if (done.isSuccess()) {
                            upgraded(done.resultNow(), tunnel);
                        }
                    });
        } else {
            request = request.withBody(plan.upload().produce(loop, owed));
            request = plan.asksFirst() ? request.withHeader("Expect", "100-continue") : request;
            call = (plan.use() == Use.FETCH ? client.fetch(request, options) : client.send(request, options))
                    .addListener(done -> {
                        if (done.isSuccess()) {
                            answered(done.resultNow());
                        }
                    });
        }
        if (plan.use() == Use.CANCEL) {
            var _ = loop.schedule(
                    () -> call.cancel(false), Duration.ofMillis(loop.random().nextInt(300)));
        }
    }

    private void interim(Response head) {
        assertThat(status).as("the final status before an interim one").isZero();
        if (head.status() == 103) {
            assertThat(head.headers().get("Id")).isEqualTo(Integer.toString(plan.id()));
            wasHinted = true;
        }
    }

    /** Returns whether the response is the service's own, and not one that stands for a failure. */
    private boolean checkHead(Response response) {
        status = response.status();
        if (status >= 500 || status == 408 || status == 400) {
            assertThat(response.headers().get("Id")).isNull();
            return false;
        }
        assertThat(status).as("%s", plan).isEqualTo(plan.status());
        assertThat(response.headers().get("Id")).isEqualTo(Integer.toString(plan.id()));
        return true;
    }

    private void answered(Response response) {
        Payload expected = plan.method().equals("HEAD") ? Payload.NONE : plan.download();
        if (!checkHead(response) || plan.use() == Use.DISCARD) {
            response.body().discard();
        } else if (plan.use() == Use.FETCH) {
            response.body().readAll().addListener(whole -> {
                expected.checkPart(0, whole.resultNow());
                expected.checkWhole(whole.resultNow().size());
            });
        } else {
            owed.add(expected.consume(loop, response.body()));
        }
    }

    private void upgraded(Upgrade<Buffer> upgrade, Tunnel tunnel) {
        assertThat(upgrade.channel() != null).isEqualTo(checkHead(upgrade.response()));
        upgrade.response().body().discard();
        if (upgrade.channel() != null) {
            owed.add(tunnel.echoed);
        }
    }

    boolean isOver() {
        return call != null && call.isDone() && owed.stream().allMatch(LoopFuture::isDone);
    }

    /** What holds whatever went wrong. Each client on the way may send an idempotent request twice. */
    void checkSafety(PlannedService service, int clients) {
        boolean repeatable = !plan.method().equals("POST");
        assertThat(service.arrivals(plan))
                .as("the arrivals of %s", plan)
                .isLessThanOrEqualTo(repeatable ? 1 << clients : 1);
        if (call.cause() instanceof ClientException failure && !failure.mayHaveBeenSent()) {
            assertThat(service.arrivals(plan))
                    .as("the arrivals of unsent %s", plan)
                    .isZero();
        }
        if (call.cause() != null) {
            assertThat(call.cause()).isInstanceOfAny(IOException.class, CancellationException.class);
        }
    }

    /** What holds if the network and the hosts were well, whatever the other calls did. */
    void checkSuccess(PlannedService service) {
        if (!plan.isSound()) {
            return;
        }
        if (call.cause() != null) {
            throw new AssertionError(plan + " failed", call.cause());
        }
        assertThat(List.of(status, service.arrivals(plan), wasHinted))
                .as("the status, arrivals and hint of %s", plan)
                .isEqualTo(List.of(plan.status(), 1, plan.hints()));
        boolean readsResponse = plan.use() == Use.READ || plan.answer() == Answer.TUNNEL;
        if (readsResponse && status < 500 && owed.getLast().cause() != null) {
            throw new AssertionError(
                    "the response to " + plan + " failed", owed.getLast().cause());
        }
        if (plan.answer() == Answer.ACCEPT_EARLY) {
            assertThat(service.gotWholeUpload(plan))
                    .as("the upload of %s", plan)
                    .isTrue();
        }
    }

    /** Sends the upload and ends its output, and expects it all back. */
    private final class Tunnel implements Handler<Buffer, Buffer> {
        private final Promise<Void> echoed = loop.newPromise();
        private int received;

        @Override
        public void onOpen(Channel<Buffer> channel) {
            channel.setTimeout(Timeout.IDLE, Duration.ofMinutes(5));
            channel.write(new Buffer().write(plan.upload().part(0, plan.upload().size())));
            var _ = channel.shutdownOutput();
        }

        @Override
        public void onMessage(Channel<Buffer> channel, Buffer in) {
            Bytes piece = in.readBytes(in.size());
            plan.upload().checkPart(received, piece);
            received += piece.size();
        }

        @Override
        public void onClose(Channel<Buffer> channel, Throwable cause) {
            if (received == plan.upload().size()) {
                echoed.succeed(null);
            } else {
                echoed.fail(cause != null ? cause : new EOFException("the tunnel ended after " + received));
            }
        }
    }
}
