package io.gyre.connection;

import io.gyre.driver.Socket;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import io.gyre.transport.Descriptor;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;

/** Brings a copy of a descriptor onto a loop, and takes a copy of a loop's socket off it. Any thread. */
public final class SocketCopies {
    /** Gives a socket to its owner, on the loop. If it throws, the socket is still the caller's. */
    public interface Adopter<S> {
        void adopt(S socket) throws IOException;
    }

    private SocketCopies() {}

    /** Makes the copy at once, so that the user may close the original, and fails the promise if any step does. */
    public static <S extends Socket<?>> void adopt(
            LoopCore core, Callable<S> copy, Promise<?> done, Adopter<S> adopter) {
        S socket;
        try {
            socket = copy.call();
        } catch (Exception e) {
            done.fail(e);
            return;
        }
        Runnable start = () -> {
            try {
                adopter.adopt(socket);
            } catch (Throwable e) {
                socket.close();
                done.fail(e);
            }
        };
        if (!core.post(start)) {
            socket.close();
            done.fail(new RejectedExecutionException("cannot adopt a descriptor: the group has shut down"));
        }
    }

    /** Asks on the loop for the number of a socket's descriptor, and copies that while the socket cannot close. */
    static LoopFuture<Descriptor> share(LoopCore core, Callable<Integer> number) {
        Promise<Descriptor> shared = core.loop().newPromise();
        Runnable task = () -> {
            try {
                Descriptor copy = Descriptor.copyOf(number.call());
                if (!shared.succeed(copy)) {
                    copy.close();
                }
            } catch (Throwable e) {
                shared.fail(e);
            }
        };
        if (!core.post(task)) {
            shared.fail(new ClosedException());
        }
        return shared;
    }
}
