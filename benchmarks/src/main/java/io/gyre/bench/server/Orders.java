package io.gyre.bench.server;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Pipeline;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import java.util.concurrent.TimeUnit;

/** Carries out each line, a verb and a number, and sends it back. */
final class Orders {
    private static final int LONGEST_DELAY_NANOS = 2_000_000;

    private Orders() {}

    static Channel<String> build(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(Codecs.lines()).handle(Orders::carryOut);
    }

    static void carryOut(Channel<String> channel, String order) {
        int space = order.indexOf(' ');
        int number = Integer.parseInt(order.substring(space + 1));
        switch (order.substring(0, space)) {
            case "work" -> {
                work(number);
                channel.write(order);
            }
            case "writes" -> {
                for (int i = 0; i < number; i++) {
                    channel.write(order);
                }
            }
            case "timers" -> armTimers(channel, order, number);
            default -> throw new IllegalArgumentException("unknown order: " + order);
        }
    }

    static void work(int micros) {
        for (long start = System.nanoTime(); System.nanoTime() - start < micros * 1000L; ) {
            Thread.onSpinWait();
        }
    }

    private static void armTimers(Channel<String> channel, String reply, int count) {
        Runnable countDown = new Runnable() {
            private int left = count;

            @Override
            public void run() {
                if (--left == 0) {
                    channel.write(reply);
                }
            }
        };
        EventLoop loop = channel.loop();
        for (int i = 0; i < count; i++) {
            loop.schedule(countDown, loop.random().nextInt(LONGEST_DELAY_NANOS), TimeUnit.NANOSECONDS);
        }
    }
}
