package io.gyre.bench.report;

import java.util.Comparator;
import java.util.List;

/**
 * What a workload found.
 *
 * @param ranked whether the rows compete by the first metric; if so, the first row names the subject
 */
public record Result(String workload, String description, List<Metric> metrics, List<Row> rows, boolean ranked) {
    /** The subject's best transport against one rival's best. */
    record Verdict(Metric metric, Row subject, Row rival) {
        /** Above 1 if the subject is ahead. */
        Advantage advantage() {
            return Advantage.of(metric, subject, rival);
        }
    }

    List<Verdict> verdicts() {
        List<Row> best = rows.stream().map(Row::name).distinct().map(this::best).toList();
        return !ranked
                ? List.of()
                : best.stream()
                        .skip(1)
                        .map(rival -> new Verdict(metrics.getFirst(), best.getFirst(), rival))
                        .toList();
    }

    /** Best first. */
    List<Row> ranking() {
        int sign = metrics.getFirst().higherIsBetter() ? -1 : 1;
        Comparator<Row> order = Comparator.comparingDouble(row -> sign * row.median(0));
        return ranked ? rows.stream().sorted(order).toList() : rows;
    }

    private Row best(String name) {
        return ranking().stream()
                .filter(row -> row.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
