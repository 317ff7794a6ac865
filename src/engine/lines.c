#include "engine/lines.h"

#include "engine/state.h"
#include "engine/supply.h"
#include "engine/territory.h"

/* What a pass over a line reads, so that it need not visit the lanes that it turns down. */
struct place {
    struct lane *lane; /* NULL once it has left */
    int64_t cpu;
    int64_t memory;
    const struct resources *request;
    struct outlook outlook;
};

struct line_key {
    const struct queue *queue;
    const struct job *job; /* in a fair queue */
    const struct lane *only;
    const struct node_rules *rules;
    const struct pipeline *pipeline;
    size_t wants_gpus;
};

struct line {
    struct line_key key;
    struct link link;
    VECTOR(struct place) places;
    size_t sorted; /* so many of the first are in order; the rest came since the last news */
    size_t lanes;
    size_t next; /* the first place that has not had the offer */
    struct lane *contender;
    struct link to_advance;
};

/* Joining and leaving */

static struct line_key key_of(const struct lane *lane)
{
    const struct task *task = unit_task(lane_first(lane));
    const struct queue_settings *settings = &task->job->queue->settings;
    bool fair = settings->job_order == JOBS_FAIR;

    /* Where age goes before priority, lanes don't take turns in the order of their units. */
    return (struct line_key){task->job->queue,
                             fair ? task->job : NULL,
                             !fair && settings->share_before_priority ? lane : NULL,
                             task->pod->shape->rules,
                             task->pipeline,
                             shape_wants_gpus(task->pod->shape)};
}

static struct line *find_line(struct lines *lines, struct line_key key)
{
    struct line *line = map_get_bytes(&lines->by_key, &key, sizeof(key));

    if (line)
        return line;
    line = xcalloc(1, sizeof(*line));
    line->key = key;
    map_put_bytes(&lines->by_key, &line->key, sizeof(key), line);
    list_append(&lines->all, &line->link);
    return line;
}

/* Keeps the order, and what has had the offer. */
static void close_gaps(struct line *line)
{
    size_t kept = 0;
    size_t sorted = 0;
    size_t next = 0;

    for (size_t i = 0; i < line->places.count; i++) {
        struct place place = line->places.items[i];

        if (!place.lane)
            continue;
        sorted += i < line->sorted;
        next += i < line->next;
        if (kept != i)
            place.lane->place_in_line = kept;
        line->places.items[kept++] = place;
    }
    line->places.count = kept;
    line->sorted = sorted;
    line->next = next;
}

bool lines_take(struct engine *engine, struct lane *lane)
{
    struct unit_need need;

    if (!unit_next_need(engine, lane_first(lane), &(size_t){0}, &need))
        return false;

    struct line *line = find_line(&engine->lanes.lines, key_of(lane));
    struct place place = {lane, resources_get(need.request, RESOURCE_CPU),
                          resources_get(need.request, RESOURCE_MEMORY), need.request,
                          outlook_for_placing(engine, lane_first(lane))};

    if (line->places.count > 2 * line->lanes)
        close_gaps(line);
    lane_unwatch(&engine->lanes, lane);
    lane->line = line;
    lane->place_in_line = line->places.count;
    vector_push(&line->places, place);
    line->lanes++;
    return true;
}

bool line_owes_offer(const struct lane *lane)
{
    const struct line *line = lane->line;

    return line && (lane->contends ||
                    (lane->place_in_line >= line->next && lane->place_in_line < line->sorted));
}

static void withdraw_contender(struct lanes *lanes, struct line *line)
{
    lane_withdraw(lanes, line->contender);
    line->contender = NULL;
    list_append(&lanes->lines.to_advance, &line->to_advance);
}

void line_leave(struct lanes *lanes, struct lane *lane)
{
    struct lines *lines = &lanes->lines;
    struct line *line = lane->line;

    if (lane->contends)
        withdraw_contender(lanes, line);
    line->places.items[lane->place_in_line].lane = NULL;
    lane->line = NULL;
    if (--line->lanes)
        return;
    map_remove_bytes(&lines->by_key, &line->key, sizeof(line->key));
    list_remove(&lines->all, &line->link);
    list_discard(&lines->to_advance, &line->to_advance);
    vector_free(&line->places);
    free(line);
}

/* Sorting */

static bool place_before(const struct place *a, const struct place *b)
{
    return unit_goes_before(lane_first(a->lane), lane_first(b->lane));
}

static int compare_places(const void *a, const void *b)
{
    return place_before(a, b) ? -1 : place_before(b, a);
}

/* Merges the latecomers in from the back. */
static void sort_line(struct line *line)
{
    VECTOR(struct place) late = {0};

    if (line->sorted == line->places.count)
        return;
    close_gaps(line);

    struct place *places = line->places.items;
    size_t early = line->sorted;

    for (size_t i = early; i < line->places.count; i++)
        vector_push(&late, places[i]);
    vector_sort(&late, compare_places);
    while (late.count) {
        size_t to = early + late.count - 1;

        if (early && place_before(&late.items[late.count - 1], &places[early - 1]))
            places[to] = places[--early];
        else
            places[to] = vector_pop(&late);
        places[to].lane->place_in_line = to;
    }
    line->sorted = line->places.count;
    vector_free(&late);
}

/* Offering */

static int64_t most_free(const struct engine *engine, atom resource)
{
    const struct column *column = cluster_column(&engine->world.cluster, resource);
    int64_t most = 0;

    VECTOR_EACH (node, &engine->lanes.lines.openings) {
        if (column)
            most = MAX(most, column->allocatable[*node] - column->used[*node]);
    }
    return most;
}

static bool passes_filters(struct engine *engine, const struct task *task, int node)
{
    return node_takes_but_for_holds(engine, task->pod->shape, pipeline_anywhere(task->pipeline),
                                    node);
}

static bool could_use_an_opening(struct engine *engine, const struct place *place)
{
    VECTOR_EACH (node, &engine->lanes.lines.openings) {
        if (engine->world.cluster.sites[*node] &&
            supply_may_fit(engine, place->request, *node, &place->outlook) &&
            passes_filters(engine, unit_task(lane_first(place->lane)), *node))
            return true;
    }
    return false;
}

/* No opening has more free than these amounts. */
static void advance(struct engine *engine, struct line *line, int64_t cpu, int64_t memory)
{
    struct lines *lines = &engine->lanes.lines;

    list_remove(&lines->to_advance, &line->to_advance);
    while (line->next < line->sorted) {
        const struct place *place = &line->places.items[line->next++];

        if (place->cpu > cpu || place->memory > memory || !place->lane ||
            !could_use_an_opening(engine, place))
            continue;
        line->contender = place->lane;
        lane_contend(&engine->lanes, place->lane);
        return;
    }
}

void lines_advance(struct engine *engine)
{
    struct lines *lines = &engine->lanes.lines;

    if (lines->to_advance.count) {
        int64_t cpu = most_free(engine, RESOURCE_CPU);
        int64_t memory = most_free(engine, RESOURCE_MEMORY);

        LIST_EACH (line, &lines->to_advance, struct line, to_advance)
            advance(engine, line, cpu, memory);
    }
    if (!engine->lanes.contenders.count)
        lines->openings.count = 0;
}

bool line_confirm_offer(struct engine *engine, struct lane *lane)
{
    if (could_use_an_opening(engine, &lane->line->places.items[lane->place_in_line]))
        return true;
    if (lane->contends)
        withdraw_contender(&engine->lanes, lane->line);
    return false;
}

void lines_note_room(struct engine *engine, const int *nodes, size_t count)
{
    struct lines *lines = &engine->lanes.lines;

    for (size_t i = 0; i < count; i++) {
        vector_remove_value(&lines->openings, nodes[i]);
        vector_push(&lines->openings, nodes[i]);
    }
    LIST_EACH (line, &lines->all, struct line, link) {
        if (line->contender)
            withdraw_contender(&engine->lanes, line);
        else if (!list_holds(&lines->to_advance, &line->to_advance))
            list_append(&lines->to_advance, &line->to_advance);
        sort_line(line);
        line->next = 0;
    }
}

/* The audit */

static bool line_is_sound(const struct line *line)
{
    const struct place *previous = NULL;
    size_t lanes = 0;

    for (size_t i = 0; i < line->places.count; i++) {
        const struct place *place = &line->places.items[i];
        const struct lane *lane = place->lane;

        if (!lane)
            continue;
        if (lane->line != line || lane->place_in_line != i || lane->state != LANE_SHORT_OF_ROOM ||
            lane->contends != (lane == line->contender) ||
            place->request != &unit_task(lane_first(lane))->pod->shape->request ||
            (previous && i < line->sorted && place_before(place, previous)))
            return false;
        previous = place;
        lanes++;
    }
    return lanes == line->lanes;
}

bool lines_audit(const struct engine *engine, struct error *error)
{
    LIST_EACH (line, &engine->lanes.lines.all, struct line, link) {
        if (!line_is_sound(line))
            return error_set(error, "a line of sleeping pods is not that of its lanes");
    }
    return true;
}

void lines_free(struct lines *lines)
{
    map_free(&lines->by_key);
    vector_free(&lines->openings);
}
