package io.gyre.bench.report;

import java.util.List;

/** One contender's figures: for each round, one for each metric. */
public record Row(String name, String transport, List<double[]> rounds) {
    public double median(int metric) {
        double[] sorted = sorted(metric);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    /** The distance between the best and the worst round of the first metric, as a share of its median. */
    double spread() {
        double[] sorted = sorted(0);
        double range = sorted[sorted.length - 1] - sorted[0];
        return range == 0 ? 0 : range / Math.abs(median(0));
    }

    private double[] sorted(int metric) {
        return rounds.stream().mapToDouble(round -> round[metric]).sorted().toArray();
    }
}
