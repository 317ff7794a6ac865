/* A report as one HTML file, which loads nothing and runs no script. */
#include <math.h>
#include <stdio.h>

#include "cli/replay/markup.h"

enum {
    CHART_INTERVALS = 240,
    MOST_CHARTED_QUEUES = 20,
    NEARLY_FULL_PERCENT = 90,
};

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<title>berth replay</title>\n<style>\n"
    ":root { color-scheme: light dark; --page: #fff; --ink: #1b2027; --muted: #545e6b;\n"
    "  --rule: #d9dee5; --s0: #1f66c1; --s1: #c25400; --s2: #0b7f5f; --s3: #a03c96;\n"
    "  --s4: #806b00; --s5: #545e6b; }\n"
    "@media (prefers-color-scheme: dark) { :root { --page: #14181d; --ink: #e6eaef;\n"
    "  --muted: #a3adba; --rule: #343c47; --s0: #6aaeff; --s1: #ffa159; --s2: #4fd1a5;\n"
    "  --s3: #e58fdb; --s4: #dcc74f; --s5: #a3adba; } }\n"
    "body { max-width: 68rem; margin: 0 auto; padding: 1rem 1.25rem 3rem;\n"
    "  background: var(--page); color: var(--ink); font: 15px/1.45 system-ui, sans-serif; }\n"
    "h1 { font-size: 1.5rem; } h2 { margin-top: 2.25rem; font-size: 1.15rem; }\n"
    "p, li { margin: .25rem 0; color: var(--muted); overflow-wrap: anywhere; }\n"
    ".charts { display: grid; gap: 1rem 2rem; margin: 1rem 0;\n"
    "  grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)); }\n"
    "figure { margin: 0; } figcaption { margin-bottom: .25rem; font-weight: 600; }\n"
    "figure > svg { display: block; width: 100%; }\n"
    "text { fill: var(--muted); font-size: 12px; } .grid { stroke: var(--rule); }\n"
    ".line { fill: none; stroke: currentColor; stroke-width: 1.75; stroke-linejoin: round; }\n"
    ".bar { fill: currentColor; }\n"
    ".s0 { color: var(--s0); } .s1 { color: var(--s1); stroke-dasharray: 6 2; }\n"
    ".s2 { color: var(--s2); stroke-dasharray: 2 2; }\n"
    ".s3 { color: var(--s3); stroke-dasharray: 8 2 2 2; }\n"
    ".s4 { color: var(--s4); stroke-dasharray: 12 4; }\n"
    ".s5 { color: var(--s5); stroke-dasharray: 2 5; }\n"
    ".key { display: inline-block; margin-right: 1rem; }\n"
    ".key svg { width: 1.75rem; margin-right: .375rem; }\n"
    ".sheet { overflow-x: auto; } summary { cursor: pointer; }\n"
    "table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }\n"
    "th, td { padding: .3rem .625rem; border-bottom: 1px solid var(--rule); font-weight: 400;\n"
    "  text-align: right; vertical-align: top; white-space: nowrap; }\n"
    "thead th { color: var(--muted); font-weight: 600; } .label, .prose { text-align: left; }\n"
    ".prose { min-width: 20rem; white-space: normal; }\n"
    "</style>\n</head>\n<body>\n<main>\n<h1>berth replay</h1>";

struct page {
    const struct comparison *comparison;
    struct arena arena;
};

typedef double interval_reading(const struct interval *interval);
/* NAN if the cohort has none. */
typedef double cohort_reading(const struct cohort *cohort);

static double gpu_of(const struct interval *interval)
{
    return interval->allocated.gpu;
}

static double cpu_of(const struct interval *interval)
{
    return interval->allocated.cpu;
}

static double memory_of(const struct interval *interval)
{
    return interval->allocated.memory;
}

static double waiting_of(const struct interval *interval)
{
    return interval->waiting;
}

static double mean_wait_of(const struct cohort *cohort)
{
    return cohort && cohort->done ? (double)cohort->mean_wait : NAN;
}

static double dropped_of(const struct cohort *cohort)
{
    return cohort ? (double)(cohort->pods - cohort->done) : NAN;
}

static double lost_hours_of(const struct cohort *cohort)
{
    return cohort ? cohort->lost_gpu_seconds / 3600 : NAN;
}

/* Line charts */

static struct line *add_line(struct page *page, struct line_chart *chart, const char *name)
{
    struct line *line = arena_append(&page->arena, &chart->lines);

    line->name = name;
    return line;
}

static void add_point(struct page *page, struct line *line, double x, double y)
{
    *arena_append(&page->arena, &line->points) = (struct point){x, y};
}

static void chart_over_time(struct page *page, const char *title, interval_reading *read,
                            millis end)
{
    struct line_chart chart = {
        .title = title,
        .x = {.name = "time since the first arrival", .scale = SCALE_TIME, .most = (double)end},
    };
    struct bounds bounds = {0};

    if (read != waiting_of)
        chart.y = (struct axis){.scale = SCALE_PERCENT, .most = 100};
    bounds_extend(&bounds, end, CHART_INTERVALS);
    VECTOR_EACH (report, &page->comparison->reports) {
        struct line *line = add_line(page, &chart, report->name);

        for (size_t i = 1; i < bounds.count; i++) {
            struct interval mean = report_interval(report, bounds.items[i - 1], bounds.items[i]);

            add_point(page, line, (double)bounds.items[i - 1], read(&mean));
            add_point(page, line, (double)bounds.items[i], read(&mean));
        }
    }
    print_line_chart(&chart);
    vector_free(&bounds);
}

static void chart_timeline(struct page *page)
{
    millis busy_end = comparison_busy_end(page->comparison);
    millis end = comparison_end(page->comparison);

    chart_over_time(page, "GPUs allocated", gpu_of, busy_end);
    chart_over_time(page, "Pods waiting", waiting_of, busy_end);
    chart_over_time(page, "CPU allocated", cpu_of, busy_end);
    chart_over_time(page, "Memory allocated", memory_of, busy_end);
    if (busy_end < end)
        chart_over_time(page, "GPUs allocated, until the last pod ends", gpu_of, end);
}

/* From a demand of `least` percent of the cluster's GPUs. */
static void chart_demand(struct page *page, const char *title, double least, bool idle)
{
    const struct report *first = page->comparison->reports.items;
    double most = report_shares(first, &(struct load){.gpu = first->last.at}).gpu;
    struct line_chart chart = {
        .title = title,
        .x = {"GPUs asked for so far, as a share of the cluster's", SCALE_PERCENT, least, most},
        .y = {.scale = SCALE_PERCENT, .most = idle ? 0 : 100},
    };

    VECTOR_EACH (report, &page->comparison->reports) {
        struct line *line = add_line(page, &chart, report->name);

        for (int i = 0; i <= CHART_INTERVALS; i++) {
            double demand = least + (most - least) * i / CHART_INTERVALS;
            int64_t at = llround(demand / 100 * (double)report->capacity.gpu);
            double share = report_shares(report, &report_level_at(report, at)->allocated).gpu;

            add_point(page, line, demand, idle ? 100 - share : share);
        }
    }
    print_line_chart(&chart);
}

/* Bar charts */

static struct bar_chart begin_bars(struct page *page, const char *title, enum scale scale)
{
    struct bar_chart chart = {.title = title, .scale = scale};

    VECTOR_EACH (report, &page->comparison->reports)
        *arena_append(&page->arena, &chart.series) = report->name;
    return chart;
}

static void chart_percentiles(struct page *page)
{
    static const char *const names[WAIT_PERCENTILES] = {"median", "90th percentile",
                                                        "99th percentile", "longest"};
    struct bar_chart chart = begin_bars(page, "Waits of all pods", SCALE_TIME);

    for (size_t i = 0; i < WAIT_PERCENTILES; i++) {
        *arena_append(&page->arena, &chart.groups) = names[i];
        VECTOR_EACH (report, &page->comparison->reports)
            *arena_append(&page->arena, &chart.values) =
                report->all.done ? (double)report->all.waits[i] : NAN;
    }
    print_bar_chart(&chart);
}

static void chart_sizes(struct page *page, const char *title, enum scale scale,
                        cohort_reading *read)
{
    struct bar_chart chart = begin_bars(page, title, scale);

    for (size_t size = 0; size < SIZE_CLASSES; size++) {
        const struct cohort *cohort = &page->comparison->reports.items->by_size[size];

        if (!cohort->pods)
            continue;
        *arena_append(&page->arena, &chart.groups) = cohort->name;
        VECTOR_EACH (report, &page->comparison->reports)
            *arena_append(&page->arena, &chart.values) = read(&report->by_size[size]);
    }
    print_bar_chart(&chart);
}

/* Too many queues are left to the table. */
static void chart_queues(struct page *page, const char *title, enum scale scale,
                         cohort_reading *read)
{
    struct bar_chart chart = begin_bars(page, title, scale);
    struct names queues = comparison_queues(page->comparison);

    VECTOR_EACH (queue, &queues) {
        *arena_append(&page->arena, &chart.groups) = *queue;
        VECTOR_EACH (report, &page->comparison->reports)
            *arena_append(&page->arena, &chart.values) = read(report_find_queue(report, *queue));
    }
    if (queues.count <= MOST_CHARTED_QUEUES)
        print_bar_chart(&chart);
    vector_free(&queues);
}

/* Sections */

static void chart_allocation(struct page *page)
{
    if (page->comparison->fill) {
        chart_demand(page, "GPUs allocated", 0, false);
        chart_demand(page, "GPUs left idle as the cluster fills", NEARLY_FULL_PERCENT, true);
    } else {
        chart_timeline(page);
    }
}

static void chart_by_size(struct page *page)
{
    if (page->comparison->fill) {
        chart_sizes(page, "Pods dropped", SCALE_NUMBER, dropped_of);
    } else {
        chart_percentiles(page);
        chart_sizes(page, "Mean wait by job size", SCALE_TIME, mean_wait_of);
    }
}

static void chart_by_queue(struct page *page)
{
    if (!page->comparison->fill)
        chart_queues(page, "Mean wait by queue", SCALE_TIME, mean_wait_of);
}

static void chart_losses(struct page *page)
{
    chart_queues(page, "GPU-hours lost", SCALE_NUMBER, lost_hours_of);
}

static const struct section {
    struct sheet (*make_sheet)(const struct comparison *comparison, struct arena *arena);
    void (*print_charts)(struct page *page); /* may be NULL */
    bool folded;                             /* its charts say more than its table */
} sections[] = {
    {overview_sheet, NULL, false},       {allocation_sheet, chart_allocation, true},
    {sizes_sheet, chart_by_size, false}, {queues_sheet, chart_by_queue, false},
    {losses_sheet, chart_losses, false}, {causes_sheet, NULL, false},
};

static void print_section(struct page *page, const struct section *section)
{
    struct sheet sheet = section->make_sheet(page->comparison, &page->arena);

    if (!sheet.cells.count)
        return;
    puts("<section>");
    print_element("h2", sheet.title);
    if (section->print_charts) {
        puts("<div class=\"charts\">");
        section->print_charts(page);
        puts("</div>");
    }
    if (section->folded)
        puts("<details><summary>The figures</summary>");
    print_sheet_markup(&sheet);
    puts(section->folded ? "</details></section>" : "</section>");
}

void print_replay_html(const struct comparison *comparison)
{
    struct page page = {.comparison = comparison};

    puts(head);
    print_element("p", comparison->subject);
    VECTOR_EACH (note, &comparison->trace->notes)
        print_element("p", *note);
    for (size_t i = 0; i < ARRAY_LEN(sections); i++)
        print_section(&page, &sections[i]);
    puts("</main>\n</body>\n</html>");
    arena_free(&page.arena);
}
