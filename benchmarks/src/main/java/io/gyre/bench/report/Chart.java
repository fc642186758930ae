package io.gyre.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * An SVG with a bar for each comparison with Netty, won or lost. It follows the reader's colour scheme, and paints its
 * own background, so it is legible on a page that does not. The scale is logarithmic, so that one large win does not
 * flatten the rest, and a loss looks as large as a win by the same factor.
 */
public final class Chart {
    private static final int WIDTH = 860;
    private static final int MARGIN = 20;
    private static final int TOP = 84;
    private static final int ROW = 24;
    private static final int BARS_LEFT = 210;
    private static final int BARS_WIDTH = 290;
    private static final int FIGURES_LEFT = 580;
    private static final String STYLE = """
            <style>
            text { font-family: -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif; font-size: 13px; fill: #1f2328 }
            .title { font-size: 17px; font-weight: bold } .ratio { font-weight: bold } .note { fill: #59636e }
            .card { fill: #ffffff; stroke: #d1d9e0 } .level { stroke: #1f2328 }
            .ahead { fill: #2f81f7 } .behind { fill: #d9822b }
            @media (prefers-color-scheme: dark) {
              text { fill: #f0f6fc } .note { fill: #9198a1 }
              .card { fill: #0d1117; stroke: #3d444d } .level { stroke: #f0f6fc }
            }
            </style>
            """;

    private record Bar(String label, double advantage, String figures) {}

    private final StringBuilder svg = new StringBuilder();

    private Chart() {}

    /** The chart, with a caption that says where it was measured. */
    public static String render(String caption, List<Result> results) {
        return new Chart().draw(caption, bars(results));
    }

    private static List<Bar> bars(List<Result> results) {
        List<Bar> bars = new ArrayList<>();
        for (Result result : results) {
            for (Result.Verdict verdict : result.verdicts()) {
                String rival = verdict.rival().name();
                if (rival.startsWith("Netty")) {
                    Metric metric = verdict.metric();
                    String figures = Metric.number(verdict.subject().median(0)) + " vs "
                            + metric.show(verdict.rival().median(0)) + ", " + metric.name();
                    String label = rival.equals("Netty") ? result.workload() : result.workload() + ", vs " + rival;
                    bars.add(new Bar(label, verdict.advantage().ratio(), figures));
                }
            }
        }
        return bars;
    }

    private String draw(String caption, List<Bar> bars) {
        int bottom = TOP + bars.size() * ROW;
        int height = bottom + 40;
        double least = bars.stream().mapToDouble(Bar::advantage).reduce(1, Math::min);
        double most = bars.stream().mapToDouble(Bar::advantage).reduce(2, Math::max);
        double scale = BARS_WIDTH / Math.log(most / least);
        double level = BARS_LEFT - Math.log(least) * scale;
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %1$d %2$d' role='img'>",
                WIDTH, height);
        add("<title>Gyre's advantage over Netty, by workload</title>");
        svg.append(STYLE);
        add("<rect class='card' x='0.5' y='0.5' width='%d' height='%d' rx='8'/>", WIDTH - 1, height - 1);
        text("title", MARGIN, 32, "Gyre's advantage over Netty");
        text(
                "note",
                MARGIN,
                52,
                "Best transport against best. A bar to the left of the line is a loss. The scale is logarithmic.");
        text("note", FIGURES_LEFT, TOP - 6, "Gyre vs Netty");
        for (int i = 0; i < bars.size(); i++) {
            bar(bars.get(i), TOP + i * ROW, level, scale);
        }
        add("<path class='level' d='M%.1f %dV%d' stroke-dasharray='3 3'/>", level, TOP - 2, bottom);
        text("note", level - 28, TOP - 6, "Netty = 1");
        text("note", MARGIN, height - 14, caption);
        add("</svg>");
        return svg.toString();
    }

    private void bar(Bar bar, int top, double level, double scale) {
        double end = level + Math.log(bar.advantage) * scale;
        String kind = Math.round(bar.advantage * 100) >= 100 ? "ahead" : "behind";
        int baseline = top + 16;
        text("label", MARGIN, baseline, bar.label);
        add(
                "<rect class='%s' x='%.1f' y='%d' width='%.1f' height='16' rx='2'/>",
                kind, Math.min(level, end), top + 4, Math.abs(end - level));
        text("ratio", Math.max(level, end) + 6, baseline, String.format(Locale.ROOT, "%.2fx", bar.advantage));
        text("note", FIGURES_LEFT, baseline, bar.figures);
    }

    private void text(String kind, double x, int y, String words) {
        String escaped = words.replace("&", "&amp;").replace("<", "&lt;");
        add("<text class='%s' x='%.1f' y='%d'>%s</text>", kind, x, y, escaped);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be this module's only use of its library.
    private void add(String element, Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }
}
