package io.gyre.sim;

import java.util.List;
import java.util.SplittableRandom;

/** Seeded choices. It uses {@link StrictMath}, whose results are the same on every machine. */
final class Dice {
    private final SplittableRandom random;

    Dice(SplittableRandom random) {
        this.random = random;
    }

    boolean chance(double probability) {
        return probability > 0 && random.nextDouble() < probability;
    }

    /** From 0 to {@code most}, evenly. */
    long upTo(long most) {
        return most == 0 ? 0 : random.nextLong(most + 1);
    }

    /** Between two positive bounds, with each order of magnitude as likely as the next. */
    double scale(double least, double most) {
        return least * StrictMath.pow(most / least, random.nextDouble());
    }

    /** From 1 to {@code whole}: often a byte or two, and often most of it. */
    int part(int whole) {
        return Math.clamp((long) scale(1, whole + 1.0), 1, whole);
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
