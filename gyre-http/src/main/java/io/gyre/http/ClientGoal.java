package io.gyre.http;

import io.gyre.channel.Channel;
import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;

/**
 * What a call's user waits for, and how a response becomes that.
 *
 * @param <T> the result
 */
sealed interface ClientGoal<T> {
    Promise<T> result();

    /** A final head has come. Its body must be read or discarded, even if the call has been cancelled. */
    void answered(Response response);

    /** The server has left HTTP. On the channel's loop. It throws if the new pipeline cannot be built. */
    default void switched(Response head, Channel<?> channel) {
        throw new AssertionError("only a request that asks for it can be switched");
    }

    /** A response whose body is still to come. */
    record Streamed(Promise<Response> result) implements ClientGoal<Response> {
        Streamed(EventLoop loop) {
            this(loop.<Response>newPromise());
        }

        @Override
        public void answered(Response response) {
            if (!result.succeed(response)) {
                response.body().discard();
            }
        }
    }

    /** A response with all of its body. */
    record Whole(EventLoop loop, Promise<Response> result) implements ClientGoal<Response> {
        Whole(EventLoop loop) {
            this(loop, loop.newPromise());
        }

        @Override
        public void answered(Response response) {
            response.body().readAll().addListener(read -> {
                Throwable cause = read.cause();
                if (cause != null) {
                    result.fail(cause);
                } else {
                    result.succeed(response.withBody(new BytesBody(read.resultNow(), loop)));
                }
            });
        }
    }

    /** A channel of another protocol, or the response that declines one. */
    record Switched<W>(Promise<Upgrade<W>> result, Upgrade.Initializer<W> initializer)
            implements ClientGoal<Upgrade<W>> {
        Switched(EventLoop loop, Upgrade.Initializer<W> initializer) {
            this(loop.<Upgrade<W>>newPromise(), initializer);
        }

        @Override
        public void answered(Response response) {
            if (!result.succeed(new Upgrade<>(response, null))) {
                response.body().discard();
            }
        }

        @Override
        public void switched(Response head, Channel<?> channel) {
            // The upgrade wraps a checked exception, and the user should get the one that was thrown.
            Channel<W> upgraded = channel.upgrade(pipeline -> {
                try {
                    return initializer.build(head, pipeline);
                } catch (Exception rejection) {
                    result.fail(rejection);
                    throw rejection;
                }
            });
            if (!result.succeed(new Upgrade<>(head, upgraded))) {
                upgraded.abort();
            }
        }
    }
}
