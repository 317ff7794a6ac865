/* plan_tables.c - a plan for people: what went where, how full things are, and why the rest waits.
 */
#include <stdio.h>

#include "cli/amounts.h"
#include "cli/plan_output.h"
#include "cli/table.h"
#include "model/quantity.h"
#include "offline/summary.h"

enum {
    MOST_ROWS = 20,
    MOST_CAUSES = 8,
    MOST_GROUPS_IN_CAUSE = 5,
    MOST_NODES_IN_ROW = 4,
    MOST_NODE_BARS = 4,
    CLUSTER_BAR = 30,
    NODE_BAR = 10,
};

struct report {
    struct terminal terminal;
    struct summary summary;
    bool all;
};

static size_t shown_of(const struct report *report, size_t count, size_t most)
{
    return report->all ? count : MIN(count, most);
}

static void add_group_name(struct table *table, const struct pod_group *group)
{
    struct text *cell = table_add_cell(table);

    if (group->controller)
        terminal_paint(table->terminal, cell, COLOUR_FAINT, "%s ", group->controller->kind);
    else
        terminal_paint(table->terminal, cell, COLOUR_FAINT, "Pod%s ", plural(group->pods.count));
    terminal_paint(table->terminal, cell, COLOUR_NONE, "%s", group->name);
}

/* Whether any of the groups that are shown is in a gang. */
static bool shows_gangs(const struct pod_groups *groups, size_t shown)
{
    for (size_t i = 0; i < shown; i++) {
        if (groups->list.items[i]->gang)
            return true;
    }
    return false;
}

static void add_group_columns(struct table *table, bool with_gangs)
{
    table_add_column(table, "WORKLOAD", ALIGN_LEFT);
    if (with_gangs)
        table_add_column(table, "GANG", ALIGN_LEFT);
    table_add_column(table, "PODS", ALIGN_RIGHT);
}

static void add_group_cells(struct table *table, const struct pod_group *group, bool with_gangs)
{
    add_group_name(table, group);
    if (with_gangs)
        table_add(table, group->gang ? COLOUR_NONE : COLOUR_FAINT, "%s",
                  group->gang ? group->gang : "-");
    table_add(table, COLOUR_NONE, "%zu", group->pods.count);
}

static void append_group_request(const struct terminal *terminal, struct text *out,
                                 const struct pod_group *group)
{
    if (group->request)
        append_request(terminal, out, group->request);
    else
        text_append(out, "various amounts");
}

/* " [GPU 0,3]" */
static void append_gpus(const struct terminal *terminal, struct text *cell, uint64_t gpus)
{
    struct text numbers = {0};

    for (int number = 0; number < MOST_DEVICES; number++) {
        if (gpus >> number & 1)
            text_format(&numbers, "%s%d", numbers.length ? "," : "", number);
    }
    if (gpus)
        terminal_paint(terminal, cell, COLOUR_FAINT, " [GPU %s]", numbers.bytes);
    text_free(&numbers);
}

static void add_group_nodes(struct report *report, struct table *table,
                            const struct pod_group *group)
{
    struct node_tallies tallies = summary_tally_nodes(&report->summary, group);
    size_t shown = shown_of(report, tallies.count, MOST_NODES_IN_ROW);
    struct text *cell = table_add_cell(table);

    for (size_t i = 0; i < shown; i++) {
        terminal_paint(table->terminal, cell, COLOUR_NONE, "%s%s", i ? ", " : "",
                       tallies.items[i].node);
        if (tallies.items[i].pod_count > 1)
            terminal_paint(table->terminal, cell, COLOUR_FAINT, "(%s%zu)",
                           terminal_times(table->terminal), tallies.items[i].pod_count);
        append_gpus(table->terminal, cell, tallies.items[i].gpus);
    }
    if (shown < tallies.count)
        text_format(cell, " and %zu more", tallies.count - shown);
}

static void add_group_claimants(struct table *table, const struct pod_group *group)
{
    const struct pod_record *first;
    size_t count = pod_group_count_claimants(group, &first);

    if (count > 1)
        table_add(table, COLOUR_NONE, "%s and %zu more", first->id, count - 1);
    else
        table_add(table, first ? COLOUR_NONE : COLOUR_FAINT, "%s", first ? first->id : "-");
}

/* The outcome is OUTCOME_PLACED or OUTCOME_EVICTED. */
static void print_decisions(struct report *report, enum outcome outcome)
{
    bool evicted = outcome == OUTCOME_EVICTED;
    const struct pod_groups *groups = evicted ? &report->summary.evicted : &report->summary.placed;
    size_t shown = shown_of(report, groups->list.count, MOST_ROWS);
    bool with_gangs = shows_gangs(groups, shown);
    struct table table = {.terminal = &report->terminal};

    print_title(&report->terminal, evicted ? "Evicted" : "Placed");
    add_group_columns(&table, with_gangs);
    if (evicted)
        table_add_column(&table, "FOR", ALIGN_LEFT);
    table_add_column(&table, "NODES", ALIGN_WRAPPED);
    for (size_t i = 0; i < shown; i++) {
        const struct pod_group *group = groups->list.items[i];

        add_group_cells(&table, group, with_gangs);
        if (evicted)
            add_group_claimants(&table, group);
        add_group_nodes(report, &table, group);
    }
    table_print(&table);
    print_left_out(&report->terminal, groups->list.count - shown, "workload");
    putchar('\n');
}

static void add_bar(struct table *table, const struct usage_figures *figures, size_t columns)
{
    if (!figures || !figures->allocatable) {
        table_add(table, COLOUR_FAINT, "-");
        return;
    }

    double whole = (double)figures->allocatable;
    struct fill fill = {
        .before = (double)(figures->used - MIN(figures->added, figures->used)) / whole,
        .total = (double)figures->used / whole,
    };

    terminal_append_bar(table->terminal, table_add_cell(table), fill, columns);
}

static void add_amount(struct table *table, atom resource, int64_t amount)
{
    char buffer[QUANTITY_TEXT_SIZE];

    table_add(table, COLOUR_NONE, "%s", amount_format_rounded(resource, amount, buffer));
}

static void print_legend(const struct terminal *terminal)
{
    struct text line = {0};

    terminal_append_shade(terminal, &line, SHADE_BEFORE, 1);
    terminal_paint(terminal, &line, COLOUR_FAINT, " bound before, ");
    terminal_append_shade(terminal, &line, SHADE_ADDED, 1);
    terminal_paint(terminal, &line, COLOUR_FAINT, " placed by this plan");
    print_wrapped(terminal, 2, &line);
}

static void print_cluster(const struct report *report)
{
    struct table table = {.terminal = &report->terminal};

    print_title(&report->terminal, "Cluster");
    table_add_column(&table, "RESOURCE", ALIGN_LEFT);
    table_add_column(&table, "", ALIGN_LEFT);
    table_add_column(&table, "REQUESTED", ALIGN_RIGHT);
    table_add_column(&table, "OF", ALIGN_RIGHT);
    VECTOR_EACH (usage, &report->summary.resources) {
        table_add(&table, COLOUR_NONE, "%s", usage->name);
        add_bar(&table, &usage->figures, MIN(report->terminal.width / 3, (size_t)CLUSTER_BAR));
        add_amount(&table, usage->name, usage->figures.used);
        add_amount(&table, usage->name, usage->figures.allocatable);
    }
    table_print(&table);
    if (report->summary.outcomes[OUTCOME_BOUND])
        print_legend(&report->terminal);
    putchar('\n');
}

static int compare_fullest_first(const void *left, const void *right)
{
    const struct node_usage *a = left;
    const struct node_usage *b = right;
    int order = COMPARE(b->fullness, a->fullness);

    return order ? order : strverscmp(a->node->object.name, b->node->object.name);
}

/* The resources that get a bar on each node's row. */
static size_t choose_bars(const struct report *report, atom bars[static MOST_NODE_BARS])
{
    size_t count = 0;

    VECTOR_EACH (usage, &report->summary.resources) {
        atom name = usage->name;
        bool telling = name == RESOURCE_CPU || name == RESOURCE_MEMORY || resource_is_gpu(name) ||
                       (usage->figures.used && name != RESOURCE_PODS);

        if (telling && count < MOST_NODE_BARS)
            bars[count++] = name;
    }
    return count;
}

static void add_node_row(struct table *table, const struct node_usage *node, const atom *bars,
                         size_t bar_count)
{
    const struct usage_figures *pods = node_usage_find(node, RESOURCE_PODS);

    table_add(table, COLOUR_NONE, "%s", node->node->object.name);
    table_add(table, COLOUR_NONE, "%lld", pods ? (long long)pods->used : 0);
    for (size_t i = 0; i < bar_count; i++)
        add_bar(table, node_usage_find(node, bars[i]), NODE_BAR);
    if (node->node->unschedulable)
        table_add(table, COLOUR_YELLOW, "cordoned");
    else
        table_add_cell(table);
}

static void print_nodes(struct report *report)
{
    size_t count = report->summary.nodes.count;
    size_t shown = shown_of(report, count, MOST_ROWS);
    struct table table = {.terminal = &report->terminal};
    atom bars[MOST_NODE_BARS];
    size_t bar_count = choose_bars(report, bars);

    if (shown < count)
        vector_sort(&report->summary.nodes, compare_fullest_first);
    print_title(&report->terminal, shown < count ? "Nodes, fullest first" : "Nodes");
    table_add_column(&table, "NODE", ALIGN_LEFT);
    table_add_column(&table, "PODS", ALIGN_RIGHT);
    for (size_t i = 0; i < bar_count; i++)
        table_add_column(&table, bars[i], ALIGN_LEFT);
    table_add_column(&table, "", ALIGN_LEFT);
    for (size_t i = 0; i < shown; i++)
        add_node_row(&table, &report->summary.nodes.items[i], bars, bar_count);
    table_print(&table);
    print_left_out(&report->terminal, count - shown, "node");
    putchar('\n');
}

static void print_cause(const struct report *report, const struct cause *cause)
{
    const struct terminal *terminal = &report->terminal;
    size_t count = cause->groups.list.count;
    size_t shown = shown_of(report, count, MOST_GROUPS_IN_CAUSE);
    bool with_gangs = shows_gangs(&cause->groups, shown);
    struct table table = {.terminal = terminal};
    struct text line = {0};

    terminal_paint(terminal, &line, COLOUR_BOLD, "Waiting: %zu pod%s, ", cause->pod_count,
                   plural(cause->pod_count));
    terminal_paint(terminal, &line, COLOUR_YELLOW, "%s", reason_name(cause->reason));
    print_wrapped(terminal, 0, &line);
    terminal_paint(terminal, &line, COLOUR_NONE, "%s", cause->message);
    print_wrapped(terminal, 2, &line);
    add_group_columns(&table, with_gangs);
    table_add_column(&table, "EACH ASKS FOR", ALIGN_WRAPPED);
    for (size_t i = 0; i < shown; i++) {
        const struct pod_group *group = cause->groups.list.items[i];

        add_group_cells(&table, group, with_gangs);
        append_group_request(terminal, table_add_cell(&table), group);
    }
    table_print(&table);
    print_left_out(terminal, count - shown, "workload");
    putchar('\n');
}

static void print_waiting(const struct report *report)
{
    size_t count = report->summary.causes.count;
    size_t shown = shown_of(report, count, MOST_CAUSES);

    for (size_t i = 0; i < shown; i++)
        print_cause(report, report->summary.causes.items[i]);
    if (shown < count) {
        print_left_out(&report->terminal, count - shown, "cause");
        putchar('\n');
    }
}

static void print_totals(const struct report *report)
{
    static const char *const others[OUTCOME_COUNT] = {
        [OUTCOME_BOUND] = "already bound",
        [OUTCOME_FINISHED] = "finished",
        [OUTCOME_DELETED] = "being deleted",
        [OUTCOME_FOREIGN] = "left to other schedulers",
    };
    const struct terminal *terminal = &report->terminal;
    const struct summary *summary = &report->summary;
    size_t placed = summary->outcomes[OUTCOME_PLACED];
    size_t waiting = summary->outcomes[OUTCOME_PENDING];
    struct text line = {0};

    terminal_paint(terminal, &line, placed ? COLOUR_GREEN : COLOUR_NONE, "%zu pod%s placed", placed,
                   plural(placed));
    text_format(&line, " on %zu of %zu node%s, ", summary->receiving_nodes, summary->nodes.count,
                plural(summary->nodes.count));
    terminal_paint(terminal, &line, waiting ? COLOUR_YELLOW : COLOUR_NONE, "%zu waiting", waiting);
    if (summary->outcomes[OUTCOME_EVICTED]) {
        text_append(&line, ", ");
        terminal_paint(terminal, &line, COLOUR_RED, "%zu evicted",
                       summary->outcomes[OUTCOME_EVICTED]);
    }
    for (size_t i = 0; i < OUTCOME_COUNT; i++) {
        if (others[i] && summary->outcomes[i])
            text_format(&line, ", %zu %s", summary->outcomes[i], others[i]);
    }
    text_append_char(&line, '.');
    print_wrapped(terminal, 0, &line);
    if (!waiting)
        return;

    const struct pod_group *first = summary->causes.items[0]->groups.list.items[0];

    terminal_paint(terminal, &line, COLOUR_FAINT, "For each node's answer: berth explain %s -f ...",
                   first->pods.items[0]->id);
    print_wrapped(terminal, 0, &line);
}

static size_t count_bare_pods(const struct plan *plan)
{
    size_t count = 0;

    VECTOR_EACH (record, &plan->manifests.roster.records) {
        enum outcome outcome = (*record)->outcome;

        count +=
            !(*record)->controller &&
            (outcome == OUTCOME_PLACED || outcome == OUTCOME_PENDING || outcome == OUTCOME_EVICTED);
    }
    return count;
}

void print_plan_tables(const struct plan *plan, bool all)
{
    struct report report = {.terminal = terminal_detect(), .all = all};

    summary_build(&report.summary, plan, !all && count_bare_pods(plan) > MOST_ROWS / 2);
    if (report.summary.outcomes[OUTCOME_PLACED])
        print_decisions(&report, OUTCOME_PLACED);
    if (report.summary.outcomes[OUTCOME_EVICTED])
        print_decisions(&report, OUTCOME_EVICTED);
    if (report.summary.nodes.count)
        print_nodes(&report);
    if (report.summary.resources.count)
        print_cluster(&report);
    print_queue_table(plan, &report.summary, &report.terminal, all);
    print_waiting(&report);
    print_totals(&report);
    summary_free(&report.summary);
}
