package io.gyre.examples.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Channel;
import io.gyre.channel.Timeout;
import io.gyre.http.Exchange;
import io.gyre.http.HttpService;
import io.gyre.http.Reply;
import io.gyre.http.Request;
import io.gyre.http.Response;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The backend of a simulated run. It answers each request as its plan says, and checks what it was sent. */
final class PlannedService implements HttpService {
    private final List<Plan> plans;
    private final boolean isBehindProxy;
    private final int[] arrivals;
    private final boolean[] uploaded;

    /** The futures that must complete, of the process that runs now. */
    private final List<LoopFuture<?>> owed = new ArrayList<>();

    PlannedService(List<Plan> plans, boolean isBehindProxy) {
        this.plans = plans;
        this.isBehindProxy = isBehindProxy;
        arrivals = new int[plans.size()];
        uploaded = new boolean[plans.size()];
    }

    int arrivals(Plan plan) {
        return arrivals[plan.id()];
    }

    boolean gotWholeUpload(Plan plan) {
        return uploaded[plan.id()];
    }

    List<LoopFuture<?>> owed() {
        return owed;
    }

    @Override
    public Reply serve(Request request, Exchange exchange) throws IOException {
        Plan plan = plans.get(Integer.parseInt(request.query()));
        arrivals[plan.id()]++;
        assertThat(request.method()).isEqualTo(plan.method());
        assertThat(request.headers().contains("Hop")).isEqualTo(!isBehindProxy);
        if (plan.hints()) {
            exchange.sendInterim(Response.of(103).withHeader("Id", request.query()));
        }
        EventLoop loop = exchange.loop();
        Response head = Response.of(plan.status()).withHeader("Id", request.query());
        Response response = plan.closes() && plan.status() != 101 ? head.withHeader("Connection", "close") : head;
        return switch (plan.answer()) {
            case AFTER_READING ->
                Reply.later(consume(plan, request, loop)
                        .flatMap(_ -> think(plan, loop))
                        .map(_ -> response.withBody(plan.download().produce(loop, owed))));
            case ECHO -> response.withBody(request.body());
            case ACCEPT_EARLY -> {
                var _ = consume(plan, request, loop);
                yield response;
            }
            case REFUSE_EARLY ->
                Reply.later(think(plan, loop)
                        .map(_ -> response.withBody(plan.download().produce(loop, owed))));
            case THROW -> throw new IOException("the service failed, as planned");
            case TUNNEL -> Reply.later(think(plan, loop).map(_ -> echoTunnel(response)));
        };
    }

    private LoopFuture<Void> consume(Plan plan, Request request, EventLoop loop) {
        LoopFuture<Void> reading = plan.upload().consume(loop, request.body());
        owed.add(reading);
        return reading.addListener(_ -> uploaded[plan.id()] |= reading.isSuccess());
    }

    private static LoopFuture<Void> think(Plan plan, EventLoop loop) {
        Promise<Void> thought = loop.newPromise();
        if (plan.delay().isZero() || loop.isShuttingDown()) {
            thought.succeed(null);
        } else {
            var _ = loop.schedule(() -> thought.succeed(null), plan.delay());
        }
        return thought;
    }

    private static Reply echoTunnel(Response head) {
        return Reply.upgrade(head.withHeader("Upgrade", "echo"), pipeline -> {
            var channel = pipeline.handle(Channel::write);
            channel.setTimeout(Timeout.IDLE, Duration.ofMinutes(5));
            return channel;
        });
    }
}
