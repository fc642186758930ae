package io.gyre.loop;

import io.gyre.loop.internal.Abandonable;
import io.gyre.loop.internal.LoopCore;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** The lookup of one host name. Its future ends with the loop at the latest, whatever the resolver does. */
final class Lookup implements Abandonable {
    private final LoopCore core;
    private final String host;
    private final Promise<List<InetAddress>> promise;

    Lookup(LoopCore core, String host, Promise<List<InetAddress>> promise) {
        this.core = core;
        this.host = host;
        this.promise = promise;
    }

    /** Returns false if the loop takes no more work. */
    boolean start() {
        InetAddress literal = literal();
        if (literal != null) {
            return promise.succeed(List.of(literal));
        }
        if (core.lifecycle().isRefusing()) {
            return false;
        }
        Resolver resolver = core.group().resolver();
        if (resolver == null) {
            Callable<List<InetAddress>> call = () -> List.of(InetAddress.getAllByName(host));
            return new BlockingCall<>(core, core.group().blockingCalls(), call, promise, true).start();
        }
        promise.addListener(_ -> core.untrack(this));
        return core.track(this) && core.post(() -> ask(resolver));
    }

    private @Nullable InetAddress literal() {
        try {
            return InetAddress.ofLiteral(host);
        } catch (IllegalArgumentException notALiteral) {
            return null;
        }
    }

    private void ask(Resolver resolver) {
        if (promise.isDone()) {
            return;
        }
        try {
            resolver.resolve(host).whenComplete(this::answered);
        } catch (Throwable e) {
            promise.fail(e);
        }
    }

    private void answered(@Nullable List<InetAddress> addresses, @Nullable Throwable failure) {
        if (failure != null) {
            Throwable wrapped = failure instanceof CompletionException ? failure.getCause() : null;
            promise.fail(wrapped != null ? wrapped : failure);
        } else if (addresses == null || addresses.isEmpty()) {
            promise.fail(new UnknownHostException(host + ": the resolver found no address"));
        } else {
            try {
                promise.succeed(List.copyOf(addresses));
            } catch (NullPointerException e) {
                promise.fail(new UnknownHostException(host + ": the resolver returned a null address"));
            }
        }
    }

    @Override
    public void abandon(Throwable cause) {
        promise.fail(cause);
    }
}
