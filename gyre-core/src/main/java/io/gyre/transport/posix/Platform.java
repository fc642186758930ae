package io.gyre.transport.posix;

import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** The columns of the ABI tables. All are 64-bit and little-endian; macOS is the same on both of its processors. */
public enum Platform {
    LINUX_X86_64,
    LINUX_AARCH64,
    DARWIN,
    OTHER;

    /** In a table: this platform has no such thing. */
    public static final int NONE = Integer.MIN_VALUE + 1;

    public static final Platform CURRENT = of(System.getProperty("os.name"), System.getProperty("os.arch"));

    public static final boolean IS_LINUX = CURRENT == LINUX_X86_64 || CURRENT == LINUX_AARCH64;

    static Platform of(String system, String processor) {
        boolean x86 = processor.equals("amd64") || processor.equals("x86_64");
        if (!x86 && !processor.equals("aarch64")) {
            return OTHER;
        }
        if (system.equals("Linux")) {
            return x86 ? LINUX_X86_64 : LINUX_AARCH64;
        }
        return system.startsWith("Mac") ? DARWIN : OTHER;
    }

    int choose(int linuxX86, int linuxArm, int darwin) {
        if (this == DARWIN) {
            return darwin;
        }
        return this == LINUX_AARCH64 ? linuxArm : linuxX86;
    }

    /** Throws, with the cause and the remedy, unless this is Linux and native calls are allowed. */
    public static void requireLinux() throws IOException {
        require(IS_LINUX, "Linux");
    }

    /** Throws, with the cause and the remedy, unless the system is the right one and native calls are allowed. */
    @SuppressWarnings("restricted") // Trying a restricted method is the only way to learn whether they are denied.
    public static void require(boolean rightSystem, String systemName) throws IOException {
        if (!rightSystem) {
            throw new IOException("it needs " + systemName + " on x86-64 or aarch64, and this is "
                    + System.getProperty("os.name") + " on " + System.getProperty("os.arch")
                    + "; choose the transport auto or nio");
        }
        try {
            var _ = MemorySegment.NULL.reinterpret(0);
        } catch (IllegalCallerException e) {
            throw new IOException("the JVM denies native access; " + nativeAccessRemedy(), e);
        }
    }

    /** Throws, with the cause and the remedy, if a native call would draw a warning from the JVM or be denied. */
    public static void requireNativeAccessEnabled() throws IOException {
        if (!Platform.class.getModule().isNativeAccessEnabled()) {
            throw new IOException("native access is not enabled; " + nativeAccessRemedy());
        }
    }

    private static String nativeAccessRemedy() {
        Module module = Platform.class.getModule();
        return "start java with --enable-native-access=" + (module.isNamed() ? module.getName() : "ALL-UNNAMED");
    }
}
