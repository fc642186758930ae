package io.gyre.contract;

import io.gyre.channel.Filter;
import io.gyre.channel.StageContext;
import java.util.ArrayList;
import java.util.List;

/** Keeps what is written until the connection is about to send. */
class Gathering<I, O> implements Filter<I, O> {
    private final List<O> batch = new ArrayList<>();

    @Override
    public void onWrite(StageContext<I, O> context, O message) {
        batch.add(message);
    }

    @Override
    public void onFlush(StageContext<I, O> context) {
        batch.forEach(context::write);
        batch.clear();
    }
}
