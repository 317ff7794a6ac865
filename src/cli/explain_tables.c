/* One pod for people: the scores of the nodes that fit, and why the rest don't. */
#include <inttypes.h>
#include <stdio.h>

#include "base/map.h"
#include "cli/amounts.h"
#include "cli/explain_output.h"
#include "cli/table.h"

enum {
    MOST_SCORED_NODES = 10,
    MOST_VICTIMS = 10,
    MOST_NODES_IN_ROW = 6,
};

struct verdicts {
    const struct node_verdict **items;
    size_t count;
    size_t capacity;
};

static const char *const obstacle_sentences[OBSTACLE_COUNT] = {
    [OBSTACLE_NEVER_FITS] = "It would not fit even if the nodes were empty.",
    [OBSTACLE_NO_ROOM] = "The nodes that it can use have too little free.",
    [OBSTACLE_FRAGMENTATION] = "Enough is free in all, but not together.",
    [OBSTACLE_HELD] = "It would fit, but the room is held for others.",
    [OBSTACLE_OTHER_PODS] = "There is room, but rules about other pods keep it out.",
    [OBSTACLE_QUOTA] = "Its queue may have no more.",
    [OBSTACLE_QUEUE] = "No queue takes it.",
    [OBSTACLE_MEMBERS] = "Its gang is not complete.",
    [OBSTACLE_VOLUME] = "A volume holds it up.",
    [OBSTACLE_VICTIMS] = "Its room is being cleared.",
    [OBSTACLE_GATES] = "Its scheduling gates must be removed.",
    [OBSTACLE_BIND] = "The API server refused to bind it.",
    [OBSTACLE_DEFINITION] = "Something in the pod or its gang must change.",
};

static void print_headline(const struct terminal *terminal, const struct explanation *explanation)
{
    const struct eviction_view *eviction = &explanation->eviction;
    struct text line = {0};

    terminal_paint(terminal, &line, COLOUR_BOLD, "%s", explanation->pod);
    if (explanation->node) {
        text_append(&line,
                    explanation->state == STATE_PLACED ? " goes to " : " is already bound to ");
        terminal_paint(terminal, &line, COLOUR_GREEN, "%s", explanation->node);
    } else if (explanation->state == STATE_WAITING) {
        text_append(&line, " waits: ");
        terminal_paint(terminal, &line, COLOUR_YELLOW, "%s", reason_name(explanation->reason));
    } else if (eviction->node) {
        text_append(&line, " is evicted from ");
        terminal_paint(terminal, &line, COLOUR_RED, "%s", eviction->node);
        if (eviction->claimant)
            terminal_paint(terminal, &line, COLOUR_NONE, " for %s", eviction->claimant);
    } else {
        text_append(&line, " is not berth's to place");
    }
    print_wrapped(terminal, 0, &line);
    if (*explanation->message) {
        terminal_paint(terminal, &line, COLOUR_NONE, "%s", explanation->message);
        print_wrapped(terminal, 2, &line);
    }
    text_append(&line, "It asks for ");
    append_request(terminal, &line, &explanation->request);
    if (explanation->gang)
        terminal_paint(terminal, &line, COLOUR_NONE, ", as a member of the gang %s",
                       explanation->gang);
    text_append_char(&line, '.');
    print_wrapped(terminal, 2, &line);
}

static void print_obstacle(const struct terminal *terminal, const struct explanation *explanation)
{
    const struct position *position = &explanation->position;
    struct text line = {0};

    putchar('\n');
    print_title(terminal, "Why");
    terminal_paint(terminal, &line, COLOUR_YELLOW, "%s", obstacle_names[explanation->obstacle]);
    text_format(&line, ": %s", obstacle_sentences[explanation->obstacle]);
    print_wrapped(terminal, 2, &line);
    if (explanation->nearest_miss) {
        terminal_paint(terminal, &line, COLOUR_NONE, "It needs %s.", explanation->nearest_miss);
        print_wrapped(terminal, 2, &line);
    }
    if (position->queue) {
        terminal_paint(terminal, &line, COLOUR_NONE,
                       "It is number %" PRId64 " of %" PRId64 " in line in queue %s.",
                       position->place, position->of, position->queue);
        print_wrapped(terminal, 2, &line);
    }
}

static void print_preemption(const struct terminal *terminal, const char *sentence)
{
    struct text line = {0};

    putchar('\n');
    print_title(terminal, "Preemption");
    terminal_paint(terminal, &line, COLOUR_NONE, "%s", sentence);
    print_wrapped(terminal, 2, &line);
}

static void print_victims(const struct terminal *terminal, const struct explanation *explanation,
                          bool all)
{
    size_t shown =
        all ? explanation->victims.count : MIN(explanation->victims.count, (size_t)MOST_VICTIMS);
    struct table table = {.terminal = terminal};

    putchar('\n');
    print_title(terminal, explanation->gang ? "Evicted for its gang" : "Evicted for it");
    table_add_column(&table, "POD", ALIGN_LEFT);
    table_add_column(&table, "NODE", ALIGN_LEFT);
    table_add_column(&table, "WHY", ALIGN_WRAPPED);
    for (size_t i = 0; i < shown; i++) {
        table_add(&table, COLOUR_NONE, "%s", explanation->victims.items[i].pod);
        table_add(&table, COLOUR_NONE, "%s", explanation->victims.items[i].node);
        table_add(&table, COLOUR_NONE, "%s", explanation->victims.items[i].message);
    }
    table_print(&table);
    print_left_out(terminal, explanation->victims.count - shown, "pod");
}

static int compare_best_first(const void *left, const void *right)
{
    const struct node_verdict *a = *(const struct node_verdict *const *)left;
    const struct node_verdict *b = *(const struct node_verdict *const *)right;

    return a->total != b->total ? COMPARE(b->total, a->total) : COMPARE(a, b);
}

static void add_score(struct table *table, const struct node_verdict *verdict, const char *plugin)
{
    VECTOR_EACH (score, &verdict->scores) {
        if (string_equal(score->plugin, plugin)) {
            table_add(table, COLOUR_NONE, "%g", score->score);
            return;
        }
    }
    table_add(table, COLOUR_FAINT, "-");
}

/* Among nodes with equal totals, the chosen one must not fall off the end of the list. */
static void put_first(struct verdicts *verdicts, const char *chosen)
{
    for (size_t i = 1; i < verdicts->count; i++) {
        const struct node_verdict *verdict = verdicts->items[i];

        if (string_equal(verdict->name, chosen)) {
            memmove((void *)&verdicts->items[1], (void *)verdicts->items, i * ITEM_SIZE(verdicts));
            verdicts->items[0] = verdict;
            return;
        }
    }
}

static void print_scores(const struct terminal *terminal, struct verdicts *feasible,
                         const char *chosen, bool all)
{
    size_t shown = all ? feasible->count : MIN(feasible->count, (size_t)MOST_SCORED_NODES);
    struct table table = {.terminal = terminal};
    VECTOR(const char *) plugins = {0};
    struct map seen = {0};

    vector_sort(feasible, compare_best_first);
    put_first(feasible, chosen);
    table_add_column(&table, "NODE", ALIGN_LEFT);
    table_add_column(&table, "TOTAL", ALIGN_RIGHT);
    for (size_t i = 0; i < shown; i++) {
        VECTOR_EACH (score, &feasible->items[i]->scores) {
            if (map_get_string(&seen, score->plugin))
                continue;
            map_put_string(&seen, score->plugin, &table);
            vector_push(&plugins, score->plugin);
            table_add_column(&table, score->plugin, ALIGN_RIGHT);
        }
    }
    for (size_t i = 0; i < shown; i++) {
        const struct node_verdict *verdict = feasible->items[i];
        enum colour colour = string_equal(verdict->name, chosen) ? COLOUR_GREEN : COLOUR_NONE;

        table_add(&table, colour, "%s", verdict->name);
        table_add(&table, colour, "%g", verdict->total);
        VECTOR_EACH (plugin, &plugins)
            add_score(&table, verdict, *plugin);
    }
    putchar('\n');
    print_title(terminal, "Nodes that fit, best first");
    table_print(&table);
    print_left_out(terminal, feasible->count - shown, "node");
    vector_free(&plugins);
    map_free(&seen);
}

static int compare_reasons(const struct node_verdict *a, const struct node_verdict *b)
{
    for (size_t i = 0; i < a->reasons.count && i < b->reasons.count; i++) {
        int order = strcmp(a->reasons.items[i], b->reasons.items[i]);

        if (order)
            return order;
    }
    return COMPARE(a->reasons.count, b->reasons.count);
}

static int compare_by_reasons(const void *left, const void *right)
{
    const struct node_verdict *a = *(const struct node_verdict *const *)left;
    const struct node_verdict *b = *(const struct node_verdict *const *)right;
    int order = compare_reasons(a, b);

    return order ? order : COMPARE(a, b);
}

static void print_refusal(const struct terminal *terminal,
                          const struct node_verdict *const *verdicts, size_t count, bool all)
{
    size_t shown = all ? count : MIN(count, (size_t)MOST_NODES_IN_ROW);
    struct text line = {0};

    VECTOR_EACH (reason, &verdicts[0]->reasons)
        terminal_paint(terminal, &line, COLOUR_YELLOW, "%s%s", line.length ? ", " : "", *reason);
    print_wrapped(terminal, 2, &line);
    for (size_t i = 0; i < shown; i++)
        terminal_paint(terminal, &line, COLOUR_NONE, "%s%s", i ? ", " : "", verdicts[i]->name);
    if (shown < count)
        terminal_paint(terminal, &line, COLOUR_FAINT, " and %zu more (--all lists them)",
                       count - shown);
    print_wrapped(terminal, 4, &line);
}

static void print_refusals(const struct terminal *terminal, struct verdicts *refusing, bool all)
{
    putchar('\n');
    print_title(terminal, "Nodes that do not fit");
    vector_sort(refusing, compare_by_reasons);
    for (size_t start = 0, end = 1; start < refusing->count; end++) {
        if (end < refusing->count && !compare_reasons(refusing->items[start], refusing->items[end]))
            continue;
        print_refusal(terminal, &refusing->items[start], end - start, all);
        start = end;
    }
}

void print_explanation_tables(const struct explanation *explanation, bool all)
{
    struct terminal terminal = terminal_detect();
    struct verdicts feasible = {0};
    struct verdicts refusing = {0};

    VECTOR_EACH (verdict, &explanation->nodes) {
        struct verdicts *list = verdict->feasible ? &feasible : &refusing;

        vector_push(list, verdict);
    }
    print_headline(&terminal, explanation);
    if (explanation->obstacle)
        print_obstacle(&terminal, explanation);
    if (explanation->preemption)
        print_preemption(&terminal, explanation->preemption);
    if (explanation->victims.count)
        print_victims(&terminal, explanation, all);
    if (feasible.count)
        print_scores(&terminal, &feasible, explanation->node, all);
    if (refusing.count)
        print_refusals(&terminal, &refusing, all);
    vector_free(&feasible);
    vector_free(&refusing);
}
