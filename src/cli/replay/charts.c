/* The charts of markup.h. Lengths are in the units of the SVG's view box. */
#include <math.h>
#include <stdio.h>

#include "cli/replay/markup.h"

enum {
    WIDTH = 520,
    STYLES = 6, /* the classes s0, s1 and so on in the style sheet */
    MOST_TICKS = 6,

    PLOT_LEFT = 52,
    PLOT_RIGHT = WIDTH - 20,
    PLOT_TOP = 10,
    PLOT_BOTTOM = 210,
    LINE_CHART_HEIGHT = 252,

    BARS_LEFT = 150,
    BARS_RIGHT = WIDTH - 64,
    BAR_PITCH = 16,
    GROUP_GAP = 10,
    LONGEST_LABEL = 22,
};

static void print_value(double value, enum scale scale)
{
    struct arena arena = {0};

    if (scale == SCALE_TIME)
        fputs(spell_time(&arena, (millis)value), stdout);
    else
        printf(value < 1000 ? "%.3g%s" : "%.0f%s", value, scale == SCALE_PERCENT ? "%" : "");
    arena_free(&arena);
}

static void begin_figure(const char *title, size_t height)
{
    puts("<figure>");
    print_element("figcaption", title);
    printf("<svg viewBox=\"0 0 %d %zu\" role=\"img\" aria-label=\"", WIDTH, height);
    print_escaped(title);
    puts(". The figures are in the table below.\">");
}

static void print_key(size_t series, const char *name, bool of_bars)
{
    printf("<span class=\"key\"><svg viewBox=\"0 0 28 10\" aria-hidden=\"true\">"
           "<path class=\"%s s%zu\" d=\"%s\"/></svg>",
           of_bars ? "bar" : "line", series % STYLES, of_bars ? "M0 0h28v10H0z" : "M0 5h28");
    print_escaped(name);
    puts("</span>");
}

/* Lines */

static double tick_step(const struct axis *axis)
{
    double span = axis->most - axis->least;

    if (axis->scale == SCALE_TIME)
        return (double)round_step((millis)span, MOST_TICKS);

    double least = span / MOST_TICKS;
    double power = pow(10, floor(log10(least)));

    if (least <= 2 * power)
        return least <= power ? power : 2 * power;
    return least <= 5 * power ? 5 * power : 10 * power;
}

static struct axis fit_axis(const struct line_chart *chart)
{
    struct axis axis = chart->y;

    if (axis.most > 0)
        return axis;
    axis.most = 1;
    VECTOR_EACH (line, &chart->lines) {
        VECTOR_EACH (point, &line->points)
            axis.most = fmax(axis.most, point->y);
    }
    axis.most = ceil(axis.most / tick_step(&axis)) * tick_step(&axis);
    return axis;
}

static double place(const struct axis *axis, double value, double start, double end)
{
    return start + (end - start) * (value - axis->least) / (axis->most - axis->least);
}

static void print_ticks(const struct axis *axis, bool upright)
{
    double step = tick_step(axis);
    long last = lround(floor(axis->most / step + 1e-9));

    for (long tick = lround(ceil(axis->least / step)); tick <= last; tick++) {
        double value = (double)tick * step;

        if (upright) {
            double y = place(axis, value, PLOT_BOTTOM, PLOT_TOP);

            printf("<path class=\"grid\" d=\"M%d %.1fH%d\"/>", PLOT_LEFT, y, PLOT_RIGHT);
            printf("<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">", PLOT_LEFT - 6, y + 4);
        } else {
            double x = place(axis, value, PLOT_LEFT, PLOT_RIGHT);

            printf("<path class=\"grid\" d=\"M%.1f %dv4\"/>", x, PLOT_BOTTOM);
            printf("<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">", x, PLOT_BOTTOM + 18);
        }
        print_value(value, axis->scale);
        puts("</text>");
    }
}

void print_line_chart(const struct line_chart *chart)
{
    struct axis y = fit_axis(chart);

    if (chart->x.most <= chart->x.least)
        return;
    begin_figure(chart->title, LINE_CHART_HEIGHT);
    print_ticks(&y, true);
    print_ticks(&chart->x, false);
    printf("<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">", (PLOT_LEFT + PLOT_RIGHT) / 2,
           LINE_CHART_HEIGHT - 5);
    print_escaped(chart->x.name);
    puts("</text>");
    for (size_t i = 0; i < chart->lines.count; i++) {
        printf("<polyline class=\"line s%zu\" points=\"", i % STYLES);
        VECTOR_EACH (point, &chart->lines.items[i].points)
            printf("%.1f,%.1f ", place(&chart->x, point->x, PLOT_LEFT, PLOT_RIGHT),
                   place(&y, point->y, PLOT_BOTTOM, PLOT_TOP));
        puts("\">");
        print_element("title", chart->lines.items[i].name);
        puts("</polyline>");
    }
    puts("</svg>");
    for (size_t i = 0; chart->lines.count > 1 && i < chart->lines.count; i++)
        print_key(i, chart->lines.items[i].name, false);
    puts("</figure>");
}

/* Bars */

/* The end of a queue's path tells more than its start. */
static void print_label(const char *label, size_t y)
{
    size_t length = strlen(label);
    const char *shown = label + (length > LONGEST_LABEL ? length - LONGEST_LABEL + 1 : 0);

    while (*shown && !utf8_sequence_length(shown))
        shown++;
    printf("<text x=\"%d\" y=\"%zu\" text-anchor=\"end\">%s", BARS_LEFT - 8, y,
           shown == label ? "" : "…");
    print_escaped(shown);
    puts("</text>");
}

static void print_bar(const struct bar_chart *chart, size_t index, size_t top, double most)
{
    size_t series = index % chart->series.count;
    double value = chart->values.items[index];

    if (isnan(value))
        return;

    double length = fmax(1, value / most * (BARS_RIGHT - BARS_LEFT));

    printf("<rect class=\"bar s%zu\" x=\"%d\" y=\"%zu\" width=\"%.1f\" height=\"%d\">",
           series % STYLES, BARS_LEFT, top, length, BAR_PITCH - 3);
    print_element("title", chart->series.items[series]);
    printf("</rect><text x=\"%.1f\" y=\"%zu\">", BARS_LEFT + length + 5, top + BAR_PITCH - 5);
    print_value(value, chart->scale);
    puts("</text>");
}

void print_bar_chart(const struct bar_chart *chart)
{
    size_t series_count = chart->series.count;
    size_t pitch = series_count * BAR_PITCH + GROUP_GAP;
    double most = 0;

    VECTOR_EACH (value, &chart->values)
        most = fmax(most, *value);
    if (most <= 0)
        return;
    begin_figure(chart->title, chart->groups.count * pitch);
    for (size_t group = 0; group < chart->groups.count; group++) {
        size_t top = group * pitch + GROUP_GAP / 2;

        print_label(chart->groups.items[group], top + series_count * BAR_PITCH / 2 + 3);
        for (size_t series = 0; series < series_count; series++)
            print_bar(chart, group * series_count + series, top + series * BAR_PITCH, most);
    }
    puts("</svg>");
    for (size_t series = 0; series_count > 1 && series < series_count; series++)
        print_key(series, chart->series.items[series], true);
    puts("</figure>");
}
