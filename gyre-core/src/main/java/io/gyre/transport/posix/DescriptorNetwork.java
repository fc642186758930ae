package io.gyre.transport.posix;

import io.gyre.driver.Network;

/** A network whose sockets are plain descriptors, so that any such network can adopt another's connections. */
public interface DescriptorNetwork extends Network {
    @Override
    default boolean canAdoptFrom(Network other) {
        return other instanceof DescriptorNetwork;
    }
}
