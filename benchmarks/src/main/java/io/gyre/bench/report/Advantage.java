package io.gyre.bench.report;

import java.util.Locale;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/**
 * How many times better one contender is than another, with its 95% confidence interval. It is the geometric mean of
 * the ratios within each round, from which a slow spell of the machine cancels out. One round gives no interval.
 */
record Advantage(double ratio, double low, double high) {
    static Advantage of(Metric metric, Row subject, Row rival) {
        var logs = new SummaryStatistics();
        for (int round = 0; round < subject.rounds().size(); round++) {
            double log =
                    Math.log(subject.rounds().get(round)[0] / rival.rounds().get(round)[0]);
            logs.addValue(metric.higherIsBetter() ? log : -log);
        }
        double count = (double) logs.getN();
        double margin = count < 2
                ? Double.NaN
                : new TDistribution(count - 1).inverseCumulativeProbability(0.975)
                        * logs.getStandardDeviation()
                        / Math.sqrt(count);
        double mean = logs.getMean();
        return new Advantage(Math.exp(mean), Math.exp(mean - margin), Math.exp(mean + margin));
    }

    String interval() {
        return Double.isNaN(low) ? "" : String.format(Locale.ROOT, "%.2f to %.2f", low, high);
    }
}
