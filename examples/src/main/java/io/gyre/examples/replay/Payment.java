package io.gyre.examples.replay;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends one request to the bank, again and again, until it has an answer. */
final class Payment implements Handler<String, String> {
    private final EventLoop loop;
    private final String request;
    private final Consumer<String> log;
    private final Promise<String> answer;

    private Payment(EventLoop loop, String request, Consumer<String> log) {
        this.loop = loop;
        this.request = request;
        this.log = log;
        answer = loop.newPromise();
    }

    static LoopFuture<String> send(EventLoop loop, String request, Consumer<String> log) {
        Payment payment = new Payment(loop, request, log);
        payment.attempt();
        return payment.answer;
    }

    private void attempt() {
        new Bootstrap()
                .group(loop)
                .pipeline(pipeline -> pipeline.add(Codecs.lines()).handle(this))
                .connect("bank", Bank.PORT)
                .addListener(connected -> {
                    if (!connected.isSuccess()) {
                        retry();
                    }
                });
    }

    private void retry() {
        log.accept("has no answer, and will try again");
        // Time and randomness come from the loop, which is all that the simulator asks.
        var _ = loop.schedule(this::attempt, Duration.ofMillis(loop.random().nextInt(50, 150)));
    }

    @Override
    public void onOpen(Channel<String> channel) {
        log.accept("asks " + request);
        channel.write(request);
    }

    @Override
    public void onMessage(Channel<String> channel, String reply) {
        log.accept("hears " + reply);
        answer.succeed(reply);
        var _ = channel.close();
    }

    @Override
    public void onClose(Channel<String> channel, @Nullable Throwable cause) {
        if (!answer.isDone() && !loop.isShuttingDown()) {
            retry();
        }
    }
}
