/* Gödel's annotations on a pod. Each of the two lists of constraints reads "Name, Name:weight". */
#include "dialect/comma_list.h"
#include "dialect/godel/plugins.h"
#include "dialect/pod_readers.h"
#include "model/amendment.h"

#define HARD_KEY "godel.bytedance.com/hard-constraints"
#define SOFT_KEY "godel.bytedance.com/soft-constraints"
#define LAUNCHER_KEY "godel.bytedance.com/pod-launcher"

/* Cuts the item down to its name. False if what follows that is not a weight. */
static bool take_weight(struct text *item, int64_t *weight)
{
    const char *colon = strchr(text_string(item), ':');
    char *end;

    *weight = 1;
    if (!colon)
        return true;
    *weight = strtoll(colon + 1, &end, 10);
    if (*end || *weight < 1 || *weight > MAX_WEIGHT)
        return false;
    text_truncate(item, strcspn(text_string(item), ": \t"));
    return true;
}

static bool add_filter(struct amendment *draft, const char *name)
{
    const struct godel_filter *filter = godel_find_filter(name);

    if (filter && filter->plugin)
        atoms_add(&draft->filters, &draft->shared.arena, filter->plugin);
    return filter != NULL;
}

/* The last mention of a score wins. */
static bool add_score(struct amendment *draft, const char *name, int64_t weight)
{
    const struct godel_score *score = godel_find_score(name);
    struct arena *arena = &draft->shared.arena;

    if (!score)
        return false;
    VECTOR_EACH (earlier, &draft->scores) {
        if (string_equal(earlier->plugin, score->plugin) && earlier->strategy == score->strategy) {
            earlier->weight = weight;
            return true;
        }
    }

    struct score_setting setting = godel_score_setting(score, weight, arena);

    *arena_append(arena, &draft->scores) = setting;
    return true;
}

static void read_constraint_list(const struct pod_reading *reading, bool hard,
                                 struct amendment *draft)
{
    const char *key = hard ? HARD_KEY : SOFT_KEY;
    const char *rest = pod_annotation(reading, key);
    struct text item = {0};
    int64_t weight;

    while (rest && comma_list_next(&rest, &item)) {
        if (!take_weight(&item, &weight))
            pod_refuse(reading,
                       "%s: \"%.80s\" must be NAME or NAME:WEIGHT, with a weight from 1 to %d", key,
                       text_string(&item), MAX_WEIGHT);
        else if (hard ? !add_filter(draft, text_string(&item))
                      : !add_score(draft, text_string(&item), weight))
            pod_refuse(reading, "%s: berth has no %s \"%.80s\"", key, hard ? "filter" : "score",
                       text_string(&item));
    }
    text_free(&item);
}

void godel_read_pod(const struct pod_reading *reading)
{
    const char *launcher = pod_annotation(reading, LAUNCHER_KEY);

    if (launcher && *launcher && !string_equal(launcher, "kubelet"))
        pod_refuse(reading, "%s: berth places pods only for the kubelet, not \"%.80s\"",
                   LAUNCHER_KEY, launcher);
    if (!pod_annotation(reading, HARD_KEY) && !pod_annotation(reading, SOFT_KEY))
        return;

    struct amendment *draft = amendment_draft();

    read_constraint_list(reading, true, draft);
    read_constraint_list(reading, false, draft);
    reading->shape->amendment = amendment_intern(draft);
}
