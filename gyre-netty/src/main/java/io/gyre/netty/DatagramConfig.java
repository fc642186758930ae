package io.gyre.netty;

import io.netty.channel.ChannelException;
import io.netty.channel.ChannelOption;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.socket.DatagramChannelConfig;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import org.jspecify.annotations.Nullable;

/** A datagram channel's configuration. */
final class DatagramConfig extends BridgedConfig<DatagramChannelConfig> implements DatagramChannelConfig {
    /** The receive buffer that Netty's datagram channels start with. */
    private static final int DEFAULT_RECEIVE_BYTES = 2048;

    @SuppressWarnings("deprecation") // Programs still set it, and it is the only way to send before binding.
    private static final ChannelOption<Boolean> ACTIVE_ON_REGISTRATION =
            ChannelOption.DATAGRAM_CHANNEL_ACTIVE_ON_REGISTRATION;

    private volatile boolean activeOnRegistration;

    DatagramConfig(GyreDatagramChannel channel) {
        super(channel, new FixedRecvByteBufAllocator(DEFAULT_RECEIVE_BYTES));
    }

    boolean isActiveOnRegistration() {
        return activeOnRegistration;
    }

    @Override
    DatagramChannelConfig self() {
        return this;
    }

    @Override
    ChannelOption<?>[] listed() {
        return new ChannelOption<?>[] {
            ACTIVE_ON_REGISTRATION,
            ChannelOption.IP_MULTICAST_ADDR,
            ChannelOption.IP_MULTICAST_IF,
            ChannelOption.IP_MULTICAST_LOOP_DISABLED,
            ChannelOption.IP_MULTICAST_TTL,
            ChannelOption.IP_TOS,
            ChannelOption.SO_BROADCAST,
            ChannelOption.SO_RCVBUF,
            ChannelOption.SO_REUSEADDR,
            ChannelOption.SO_SNDBUF
        };
    }

    @Override
    @Nullable
    SocketOption<?> socketOption(String name) {
        return switch (name) {
            case "IP_MULTICAST_IF" -> StandardSocketOptions.IP_MULTICAST_IF;
            case "IP_MULTICAST_LOOP" -> StandardSocketOptions.IP_MULTICAST_LOOP;
            case "IP_MULTICAST_TTL" -> StandardSocketOptions.IP_MULTICAST_TTL;
            case "IP_TOS" -> StandardSocketOptions.IP_TOS;
            case "SO_BROADCAST" -> StandardSocketOptions.SO_BROADCAST;
            case "SO_SNDBUF" -> StandardSocketOptions.SO_SNDBUF;
            default -> super.socketOption(name);
        };
    }

    @Override
    @SuppressWarnings("unchecked") // Each value has its option's type.
    public <T> @Nullable T getOption(ChannelOption<T> option) {
        if (option == ACTIVE_ON_REGISTRATION) {
            return (T) Boolean.valueOf(activeOnRegistration);
        }
        if (option == ChannelOption.IP_MULTICAST_LOOP_DISABLED) {
            return (T) Boolean.valueOf(isLoopbackModeDisabled());
        }
        return option == ChannelOption.IP_MULTICAST_ADDR ? (T) getInterface() : super.getOption(option);
    }

    @Override
    public <T> boolean setOption(ChannelOption<T> option, T value) {
        if (option == ACTIVE_ON_REGISTRATION) {
            if (channel.isRegistered()) {
                throw new IllegalStateException(option + " cannot change once the channel is registered");
            }
            activeOnRegistration = (Boolean) value;
        } else if (option == ChannelOption.IP_MULTICAST_LOOP_DISABLED) {
            setLoopbackModeDisabled((Boolean) value);
        } else if (option == ChannelOption.IP_MULTICAST_ADDR) {
            setInterface((InetAddress) value);
        } else {
            return super.setOption(option, value);
        }
        return true;
    }

    @Override
    public boolean isBroadcast() {
        return get(StandardSocketOptions.SO_BROADCAST, false);
    }

    @Override
    public DatagramChannelConfig setBroadcast(boolean on) {
        return set(StandardSocketOptions.SO_BROADCAST, on);
    }

    @Override
    public boolean isLoopbackModeDisabled() {
        return !get(StandardSocketOptions.IP_MULTICAST_LOOP, true);
    }

    @Override
    public DatagramChannelConfig setLoopbackModeDisabled(boolean disabled) {
        return set(StandardSocketOptions.IP_MULTICAST_LOOP, !disabled);
    }

    @Override
    public int getTimeToLive() {
        return get(StandardSocketOptions.IP_MULTICAST_TTL, 1);
    }

    @Override
    public DatagramChannelConfig setTimeToLive(int hops) {
        return set(StandardSocketOptions.IP_MULTICAST_TTL, hops);
    }

    @Override
    public @Nullable InetAddress getInterface() {
        NetworkInterface via = getNetworkInterface();
        return via == null ? null : via.inetAddresses().findFirst().orElse(null);
    }

    @Override
    public DatagramChannelConfig setInterface(InetAddress address) {
        NetworkInterface via;
        try {
            via = NetworkInterface.getByInetAddress(address);
        } catch (SocketException e) {
            throw new ChannelException(e);
        }
        if (via == null) {
            throw new IllegalArgumentException("no interface has the address " + address.getHostAddress());
        }
        return setNetworkInterface(via);
    }

    @Override
    public @Nullable NetworkInterface getNetworkInterface() {
        return getOption(ChannelOption.IP_MULTICAST_IF);
    }

    @Override
    public DatagramChannelConfig setNetworkInterface(NetworkInterface via) {
        return set(StandardSocketOptions.IP_MULTICAST_IF, via);
    }
}
