#include "cli/replay/sheets.h"

#include <inttypes.h>

enum {
    TIMELINE_ROWS = 12,
    DEMAND_ROWS = 15,
    DEMAND_STEP_PERCENT = 10,
};

const char *spell_time(struct arena *arena, millis time)
{
    static const struct {
        char letter;
        millis length;
    } units[] = {{'d', SECONDS(86400)}, {'h', SECONDS(3600)}, {'m', SECONDS(60)}, {'s', 1000}};

    for (size_t i = 0; i + 1 < ARRAY_LEN(units); i++) {
        int64_t large = time / units[i].length;
        int64_t small = time % units[i].length / units[i + 1].length;

        if (large && small)
            return arena_format(arena, "%" PRId64 "%c%" PRId64 "%c", large, units[i].letter, small,
                                units[i + 1].letter);
        if (large)
            return arena_format(arena, "%" PRId64 "%c", large, units[i].letter);
    }
    return arena_format(arena, "%.3gs", (double)time / 1000);
}

static void add_heading(struct sheet *sheet, const char *heading)
{
    *arena_append(sheet->arena, &sheet->headings) = heading;
}

#define add_headings(sheet, ...) add_heading_list(sheet, (const char *const[]){__VA_ARGS__, NULL})

static void add_heading_list(struct sheet *sheet, const char *const *headings)
{
    while (*headings)
        add_heading(sheet, *headings++);
}

static struct sheet_cell *add_text(struct sheet *sheet, const char *text)
{
    struct sheet_cell *cell = arena_append(sheet->arena, &sheet->cells);

    cell->text = text;
    return cell;
}

#define add_cell(sheet, ...) add_text(sheet, arena_format((sheet)->arena, __VA_ARGS__))

static void add_time(struct sheet *sheet, millis time)
{
    add_text(sheet, spell_time(sheet->arena, time));
}

static void add_share(struct sheet *sheet, double percent)
{
    struct sheet_cell *cell = add_cell(sheet, "%.1f%%", percent);

    cell->is_share = true;
    cell->percent = percent;
}

/* Its rows are named by `label` if that is set, and by the policy if there are several. */
static struct sheet begin_sheet(const struct comparison *comparison, struct arena *arena,
                                const char *title, const char *label)
{
    struct sheet sheet = {.arena = arena, .title = title};

    if (label)
        add_heading(&sheet, label);
    if (!label || comparison->reports.count > 1)
        add_heading(&sheet, "Policy");
    sheet.labels = sheet.headings.count;
    return sheet;
}

static void begin_row(struct sheet *sheet, const char *label, const struct report *report)
{
    add_text(sheet, label);
    if (sheet->labels > 1)
        add_text(sheet, report->name);
}

/* The overview */

static void add_fill_overview(struct sheet *sheet, const struct report *report)
{
    struct shares shares = report_shares(report, &report->last.allocated);

    add_cell(sheet, "%zu", report->all.done);
    add_cell(sheet, "%zu", report->all.pods - report->all.done);
    add_cell(sheet, "%.2f%%", shares.gpu);
    add_cell(sheet, "%.2f", (double)(report->capacity.gpu - report->last.allocated.gpu) / 1000);
    add_cell(sheet, "%.2f%%", shares.cpu);
    add_cell(sheet, "%.2f%%", shares.memory);
}

static void add_timed_overview(struct sheet *sheet, const struct report *report, millis busy_end)
{
    add_cell(sheet, "%zu of %zu", report->all.done, report->all.pods);
    add_time(sheet, report->last.at);
    add_cell(sheet, "%.1f%%",
             report_interval(report, 0, MIN(busy_end, report->last.at)).allocated.gpu);
    add_cell(sheet, "%.1f%%", report->peak.gpu);
    add_text(sheet, report->all.done ? spell_time(sheet->arena, report->all.mean_wait) : "-");
    add_cell(sheet, "%" PRId64, report->all.evictions);
    add_cell(sheet, "%.2f%%", report->lost_percent);
}

struct sheet overview_sheet(const struct comparison *comparison, struct arena *arena)
{
    struct sheet sheet = begin_sheet(comparison, arena, "Overview", NULL);
    millis busy_end = comparison_busy_end(comparison);
    const char *mean = busy_end == comparison_end(comparison)
                           ? "Mean GPU"
                           : arena_format(arena, "Mean GPU to %s", spell_time(arena, busy_end));

    if (comparison->fill)
        add_headings(&sheet, "Placed", "Dropped", "GPU allocated", "Idle GPUs", "CPU", "Memory");
    else
        add_headings(&sheet, "Finished", "End", mean, "Peak GPU", "Mean wait", "Evictions",
                     "GPU time lost");
    VECTOR_EACH (report, &comparison->reports) {
        add_text(&sheet, report->name);
        if (comparison->fill)
            add_fill_overview(&sheet, report);
        else
            add_timed_overview(&sheet, report, busy_end);
    }
    return sheet;
}

/* Cohorts */

static struct sheet begin_cohorts(const struct comparison *comparison, struct arena *arena,
                                  const char *key, const char *label)
{
    const char *title = arena_format(arena, "%s by %s", comparison->fill ? "Pods" : "Waits", key);
    struct sheet sheet = begin_sheet(comparison, arena, title, label);

    if (comparison->fill)
        add_headings(&sheet, "Placed", "Dropped");
    else
        add_headings(&sheet, "Finished", "Never", "Mean", "p50", "p90", "p99", "Max");
    return sheet;
}

static void add_cohort(struct sheet *sheet, const struct report *report,
                       const struct cohort *cohort)
{
    if (!cohort || !cohort->pods)
        return;
    begin_row(sheet, cohort->name, report);
    add_cell(sheet, "%zu", cohort->done);
    add_cell(sheet, "%zu", cohort->pods - cohort->done);
    if (report->replay->fill)
        return;
    add_text(sheet, cohort->done ? spell_time(sheet->arena, cohort->mean_wait) : "-");
    for (size_t i = 0; i < WAIT_PERCENTILES; i++)
        add_text(sheet, cohort->done ? spell_time(sheet->arena, cohort->waits[i]) : "-");
}

struct sheet sizes_sheet(const struct comparison *comparison, struct arena *arena)
{
    struct sheet sheet = begin_cohorts(comparison, arena, "job size", "Size");

    VECTOR_EACH (report, &comparison->reports)
        add_cohort(&sheet, report, &report->all);
    for (size_t size = 0; size < SIZE_CLASSES; size++) {
        VECTOR_EACH (report, &comparison->reports)
            add_cohort(&sheet, report, &report->by_size[size]);
    }
    return sheet;
}

struct sheet queues_sheet(const struct comparison *comparison, struct arena *arena)
{
    struct sheet sheet = begin_cohorts(comparison, arena, "queue", "Queue");
    struct names queues = comparison_queues(comparison);

    VECTOR_EACH (queue, &queues) {
        VECTOR_EACH (report, &comparison->reports)
            add_cohort(&sheet, report, report_find_queue(report, *queue));
    }
    vector_free(&queues);
    return sheet;
}

struct sheet losses_sheet(const struct comparison *comparison, struct arena *arena)
{
    struct sheet sheet = begin_sheet(comparison, arena, "Work lost to eviction", "Queue");
    struct names queues = comparison_queues(comparison);

    add_headings(&sheet, "Evictions", "Pods", "GPU-hours", "CPU-hours");
    VECTOR_EACH (name, &queues) {
        VECTOR_EACH (report, &comparison->reports) {
            const struct cohort *queue = report_find_queue(report, *name);

            if (!queue || !queue->evictions)
                continue;
            begin_row(&sheet, *name, report);
            add_cell(&sheet, "%" PRId64, queue->evictions);
            add_cell(&sheet, "%zu", queue->evicted_pods);
            add_cell(&sheet, "%.2f", queue->lost_gpu_seconds / 3600);
            add_cell(&sheet, "%.2f", queue->lost_cpu_seconds / 3600);
        }
    }
    vector_free(&queues);
    return sheet;
}

struct sheet causes_sheet(const struct comparison *comparison, struct arena *arena)
{
    const char *title = comparison->fill ? "Dropped pods" : "Pods that never finished";
    struct sheet sheet = begin_sheet(comparison, arena, title, "Reason");

    add_headings(&sheet, "Pods", "The first");
    sheet.ends_in_prose = true;
    VECTOR_EACH (report, &comparison->reports) {
        VECTOR_EACH (cause, &report->causes) {
            begin_row(&sheet, cause->first->reason, report);
            add_cell(&sheet, "%zu", cause->pods);
            add_cell(&sheet, "%s: %s", cause->first->pod->name, cause->first->message);
        }
    }
    return sheet;
}

/* Allocation */

static void add_demand_row(struct sheet *sheet, const struct comparison *comparison, int64_t demand)
{
    add_cell(sheet, "%.4g%%",
             report_shares(comparison->reports.items, &(struct load){.gpu = demand}).gpu);
    VECTOR_EACH (report, &comparison->reports)
        add_cell(sheet, "%.2f%%",
                 report_shares(report, &report_level_at(report, demand)->allocated).gpu);
}

static struct sheet demand_sheet(const struct comparison *comparison, struct arena *arena)
{
    struct sheet sheet = {.arena = arena, .title = "GPUs allocated as demand arrives", .labels = 1};
    const struct report *first = comparison->reports.items;
    int64_t step = first->capacity.gpu * DEMAND_STEP_PERCENT / 100;

    if (!step)
        return sheet;
    add_heading(&sheet, "Demand");
    VECTOR_EACH (report, &comparison->reports)
        add_heading(&sheet, comparison->reports.count > 1 ? report->name : "Allocated");
    step *= 1 + first->last.at / (step * DEMAND_ROWS);
    for (int64_t demand = step; demand < first->last.at; demand += step)
        add_demand_row(&sheet, comparison, demand);
    add_demand_row(&sheet, comparison, first->last.at);
    return sheet;
}

static struct sheet timeline_sheet(const struct comparison *comparison, struct arena *arena)
{
    struct sheet sheet = begin_sheet(comparison, arena, "Allocation over time", "Time");
    struct bounds bounds = {0};

    add_headings(&sheet, "GPU", "CPU", "Memory", "Waiting pods");
    bounds_extend(&bounds, comparison_busy_end(comparison), TIMELINE_ROWS);
    bounds_extend(&bounds, comparison_end(comparison), 1);
    for (size_t i = 1; i < bounds.count; i++) {
        millis from = bounds.items[i - 1];
        millis to = bounds.items[i];
        const char *label =
            arena_format(arena, "%s to %s", spell_time(arena, from), spell_time(arena, to));

        VECTOR_EACH (report, &comparison->reports) {
            struct interval mean = report_interval(report, from, to);

            begin_row(&sheet, label, report);
            add_share(&sheet, mean.allocated.gpu);
            add_share(&sheet, mean.allocated.cpu);
            add_share(&sheet, mean.allocated.memory);
            add_cell(&sheet, "%.1f", mean.waiting);
        }
    }
    vector_free(&bounds);
    return sheet;
}

struct sheet allocation_sheet(const struct comparison *comparison, struct arena *arena)
{
    return comparison->fill ? demand_sheet(comparison, arena) : timeline_sheet(comparison, arena);
}
