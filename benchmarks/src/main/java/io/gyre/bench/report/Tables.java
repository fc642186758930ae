package io.gyre.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** Results as text: a table for each workload, then a summary. */
public enum Tables {
    PLAIN,
    MARKDOWN;

    public String render(String setting, List<Result> results) {
        var text = new StringBuilder(setting).append("\n");
        for (Result result : results) {
            text.append(title(result.workload())).append(result.description()).append("\n\n");
            text.append(grid(details(result), 2));
        }
        List<List<String>> summary = summary(results);
        if (summary.size() > 1) {
            text.append(title("summary"))
                    .append("Best transport against best. An advantage below 1 means that the rival is ahead.\n\n")
                    .append(grid(summary, 4));
        }
        return text.toString();
    }

    private String title(String name) {
        return this == MARKDOWN ? "\n### " + name + "\n\n" : "\n" + name + ": ";
    }

    private static List<List<String>> details(Result result) {
        List<String> headings = new ArrayList<>(List.of(result.ranked() ? "contender" : "case", "transport"));
        result.metrics().forEach(metric -> headings.add(metric.heading()));
        boolean repeated = result.rows().getFirst().rounds().size() > 1;
        if (repeated) {
            headings.add(3, "spread");
        }
        List<List<String>> lines = new ArrayList<>(List.of(headings));
        for (Row row : result.ranking()) {
            List<String> cells = new ArrayList<>(List.of(row.name(), row.transport()));
            for (int i = 0; i < result.metrics().size(); i++) {
                cells.add(Metric.number(row.median(i)));
            }
            if (repeated) {
                cells.add(3, Math.round(row.spread() * 100) + "%");
            }
            lines.add(cells);
        }
        return lines;
    }

    private static List<List<String>> summary(List<Result> results) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of(
                "workload", "measure", "subject", "rival", "subject's", "rival's", "advantage", "95% interval"));
        for (Result result : results) {
            for (Result.Verdict verdict : result.verdicts()) {
                Row subject = verdict.subject();
                Row rival = verdict.rival();
                lines.add(List.of(
                        result.workload(),
                        verdict.metric().heading(),
                        subject.name() + " on " + subject.transport(),
                        rival.name() + " on " + rival.transport(),
                        Metric.number(subject.median(0)),
                        Metric.number(rival.median(0)),
                        String.format(Locale.ROOT, "%.2fx", verdict.advantage().ratio()),
                        verdict.advantage().interval()));
            }
        }
        return lines;
    }

    /** The first line is the heading. The first few columns hold words, and the rest figures. */
    private String grid(List<List<String>> lines, int wordColumns) {
        int[] widths = new int[lines.getFirst().size()];
        for (List<String> line : lines) {
            for (int i = 0; i < widths.length; i++) {
                widths[i] = Math.max(widths[i], line.get(i).length());
            }
        }
        List<String> rule = new ArrayList<>();
        for (int i = 0; i < widths.length; i++) {
            rule.add("-".repeat(widths[i] - 1) + (this == MARKDOWN && i >= wordColumns ? ":" : "-"));
        }
        List<List<String>> ruled = new ArrayList<>(lines);
        ruled.add(1, rule);
        var text = new StringBuilder();
        for (List<String> line : ruled) {
            var cells = this == MARKDOWN ? new StringJoiner(" | ", "| ", " |\n") : new StringJoiner("  ", "  ", "\n");
            for (int i = 0; i < widths.length; i++) {
                String padding = " ".repeat(widths[i] - line.get(i).length());
                cells.add(i < wordColumns ? line.get(i) + padding : padding + line.get(i));
            }
            text.append(cells);
        }
        return text.toString();
    }
}
