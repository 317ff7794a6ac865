/* plan_queues.c - a plan's queue tree, with usage against guarantee and maximum. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/amounts.h"
#include "cli/plan_output.h"
#include "cli/table.h"
#include "model/quantity.h"

enum {
    MOST_QUEUES = 30,
    BAR = 10,
    WIDTH_FOR_BARS = 100,
};

enum bound {
    GUARANTEED,
    DESERVED,
    MAXIMUM,
    BOUND_COUNT,
};

struct row {
    const struct queue_view *queue;
    bool is_last; /* of the siblings that are shown */
};

struct tree {
    struct table table;
    const struct summary *summary;
    VECTOR(struct row) rows;
    VECTOR(bool) open; /* by depth: whether the branch there has more siblings to come */
    bool has_column[BOUND_COUNT];
    bool has_bars;
};

static const struct resources *bound_of(const struct queue_view *queue, enum bound bound)
{
    const struct queue_settings *settings = queue->settings;
    const struct resources *lists[BOUND_COUNT] = {&settings->guaranteed, &settings->deserved,
                                                  &settings->maximum};

    return lists[bound];
}

static bool is_idle(const struct queue_view *queue)
{
    return !queue->waiting_pods && !resources_get(&queue->used, RESOURCE_PODS);
}

/* True of the queues that namespaces get when nothing is configured. */
static bool is_plain(const struct queue_view *queue)
{
    for (enum bound bound = 0; bound < BOUND_COUNT; bound++) {
        if (bound_of(queue, bound)->count)
            return false;
    }
    return !queue->settings->max_jobs &&
           (!queue->depth || (queue->is_dynamic && queue->is_leaf && queue->depth == 1));
}

/* A long list leaves out its idle queues first. Either way, a row's parent is shown. */
static void choose_rows(struct tree *tree, const struct queue_views *views, bool all)
{
    bool whole = all || views->count <= MOST_QUEUES;

    VECTOR_EACH (queue, views) {
        if (whole || (tree->rows.count < MOST_QUEUES && (!queue->depth || !is_idle(queue))))
            vector_push(&tree->rows, (struct row){.queue = queue});
    }
    for (size_t i = tree->rows.count; i-- > 0;) {
        struct row *row = &tree->rows.items[i];

        while (tree->open.count <= row->queue->depth)
            vector_push(&tree->open, false);
        tree->open.count = row->queue->depth + 1;
        row->is_last = !tree->open.items[row->queue->depth];
        tree->open.items[row->queue->depth] = true;
        for (enum bound bound = 0; bound < BOUND_COUNT; bound++)
            tree->has_column[bound] |= bound_of(row->queue, bound)->count > 0;
    }
}

/* The lines of the branches down to this depth that have more to come. */
static void append_trunks(const struct tree *tree, struct text *cell, size_t depth)
{
    const struct terminal *terminal = tree->table.terminal;
    const char *trunk = terminal->unicode ? "│  " : "|  ";

    for (size_t i = 1; i <= depth; i++)
        terminal_paint(terminal, cell, COLOUR_FAINT, "%s", tree->open.items[i] ? trunk : "   ");
}

static void add_name(struct tree *tree, const struct row *row)
{
    static const char *const branches[2][2] = {{"|- ", "`- "}, {"├─ ", "└─ "}};
    const struct terminal *terminal = tree->table.terminal;
    const struct queue_view *queue = row->queue;
    struct text *cell = table_add_cell(&tree->table);

    tree->open.count = queue->depth;
    vector_push(&tree->open, !row->is_last);
    if (queue->depth) {
        append_trunks(tree, cell, queue->depth - 1);
        terminal_paint(terminal, cell, COLOUR_FAINT, "%s",
                       branches[terminal->unicode][row->is_last]);
    }
    terminal_paint(terminal, cell, COLOUR_NONE, "%s", queue->name);
    if (queue->settings->weight > 1)
        terminal_paint(terminal, cell, COLOUR_FAINT, " (weight %" PRId64 ")",
                       queue->settings->weight);
    if (queue->is_draining || queue->settings->closed)
        terminal_paint(terminal, cell, COLOUR_YELLOW,
                       queue->is_draining ? " (draining)" : " (closed)");
}

static void add_counts(struct table *table, const struct queue_view *queue)
{
    int32_t most = queue->settings->max_jobs;

    if (most)
        table_add(table, COLOUR_NONE, "%zu of %" PRId32, queue->running_jobs, most);
    else
        table_add(table, queue->running_jobs ? COLOUR_NONE : COLOUR_FAINT, "%zu",
                  queue->running_jobs);
    table_add(table, queue->waiting_pods ? COLOUR_YELLOW : COLOUR_FAINT, "%zu",
              queue->waiting_pods);
}

static void add_usage(struct tree *tree, const struct queue_view *queue, atom resource)
{
    struct table *table = &tree->table;
    const struct amount *most = resources_find(&queue->settings->maximum, resource);
    int64_t used = resources_get(&queue->used, resource);
    char buffer[QUANTITY_TEXT_SIZE];

    table_add(table, COLOUR_NONE, "%s", resource);
    table_add(table, most && used >= most->value ? COLOUR_YELLOW : COLOUR_NONE, "%s",
              amount_format_rounded(resource, used, buffer));
    for (enum bound bound = 0; bound < BOUND_COUNT; bound++) {
        const struct amount *amount = resources_find(bound_of(queue, bound), resource);

        if (amount)
            table_add(table, COLOUR_NONE, "%s",
                      amount_format_rounded(resource, amount->value, buffer));
        else if (tree->has_column[bound])
            table_add(table, COLOUR_FAINT, "-");
    }

    struct text *cell = table_add_cell(table);

    if (tree->has_bars && most && most->value)
        terminal_append_bar(table->terminal, cell,
                            (struct fill){.total = (double)used / (double)most->value}, BAR);
}

/* The resource of which the queue has the largest share of the cluster. */
static atom dominant_resource(const struct summary *summary, const struct queue_view *queue)
{
    atom dominant = RESOURCE_CPU;
    double largest = 0;

    VECTOR_EACH (usage, &summary->resources) {
        double share = (double)resources_get(&queue->used, usage->name) /
                       (double)MAX(usage->figures.allocatable, 1);

        if (share > largest && usage->name != RESOURCE_PODS) {
            largest = share;
            dominant = usage->name;
        }
    }
    return dominant;
}

/* One line for each resource that the queue has a bound on, or else for its dominant one. */
static void add_queue(struct tree *tree, const struct row *row)
{
    const struct queue_view *queue = row->queue;
    bool has_children =
        row + 1 < tree->rows.items + tree->rows.count && row[1].queue->depth > queue->depth;
    struct arena scratch = {0};
    struct resources shown = {0};

    for (enum bound bound = 0; bound < BOUND_COUNT; bound++) {
        VECTOR_EACH (amount, bound_of(queue, bound))
            resources_set(&shown, &scratch, amount->name, 0);
    }
    if (!shown.count)
        resources_set(&shown, &scratch, dominant_resource(tree->summary, queue), 0);
    add_name(tree, row);
    add_counts(&tree->table, queue);
    vector_push(&tree->open, has_children);
    VECTOR_EACH (amount, &shown) {
        if (amount != shown.items) {
            append_trunks(tree, table_add_cell(&tree->table), queue->depth + 1);
            table_add_cell(&tree->table);
            table_add_cell(&tree->table);
        }
        add_usage(tree, queue, amount->name);
    }
    arena_free(&scratch);
}

static void add_tree(struct tree *tree)
{
    static const char *const headings[BOUND_COUNT] = {"GUARANTEED", "DESERVED", "MAXIMUM"};

    tree->has_bars = tree->table.terminal->width >= WIDTH_FOR_BARS;
    table_add_column(&tree->table, "RESOURCE", ALIGN_LEFT);
    table_add_column(&tree->table, "USED", ALIGN_RIGHT);
    for (enum bound bound = 0; bound < BOUND_COUNT; bound++) {
        if (tree->has_column[bound])
            table_add_column(&tree->table, headings[bound], ALIGN_RIGHT);
    }
    table_add_column(&tree->table, "", ALIGN_LEFT);
    VECTOR_EACH (row, &tree->rows)
        add_queue(tree, row);
}

static void add_plain_list(struct tree *tree)
{
    struct table *table = &tree->table;

    table_add_column(table, "USES", ALIGN_WRAPPED);
    VECTOR_EACH (row, &tree->rows) {
        if (!row->queue->depth)
            continue;
        table_add(table, COLOUR_NONE, "%s", row->queue->name);
        add_counts(table, row->queue);
        append_request(table->terminal, table_add_cell(table), &row->queue->used);
    }
}

static void print_views(struct tree *tree, const struct queue_views *views, bool all)
{
    const struct terminal *terminal = tree->table.terminal;
    bool plain = true;

    VECTOR_EACH (queue, views)
        plain = plain && is_plain(queue);
    /* The root and one namespace's queue would only repeat the cluster's figures. */
    if (plain && views->count <= 2)
        return;
    choose_rows(tree, views, all);
    print_title(terminal, "Queues");
    table_add_column(&tree->table, "QUEUE", ALIGN_LEFT);
    table_add_column(&tree->table, "JOBS", ALIGN_RIGHT);
    table_add_column(&tree->table, "WAITING", ALIGN_RIGHT);
    if (plain)
        add_plain_list(tree);
    else
        add_tree(tree);
    table_print(&tree->table);
    print_left_out(terminal, views->count - tree->rows.count, "queue");
    putchar('\n');
}

void print_queue_table(const struct plan *plan, const struct summary *summary,
                       const struct terminal *terminal, bool all)
{
    struct tree tree = {.table.terminal = terminal, .summary = summary};
    struct arena arena = {0};
    struct queue_views views;

    engine_view_queues(plan->engine, &arena, &views);
    print_views(&tree, &views, all);
    vector_free(&tree.rows);
    vector_free(&tree.open);
    arena_free(&arena);
}
