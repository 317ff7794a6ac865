#include "engine/custody.h"

#include "base/hash.h"
#include "engine/nomination.h"

#define FIRST_REST SECONDS(1)
#define REST_AFTER_FAILED_WRITE SECONDS(60)

enum {
    MOST_REST_DOUBLINGS = 12
};

static const struct assignment *assignment_of(const struct task *task)
{
    static const struct assignment none = {.version = ""};

    return task->pod->assignment ? task->pod->assignment : &none;
}

/* Never 0, which in `assigning` means that no write is under way. */
static uint64_t version_digest(const struct task *task)
{
    return hash_string(assignment_of(task)->version, 0) | 1;
}

static const struct shard *assignee(const struct engine *engine, const struct task *task)
{
    return shards_find_term(engine->shards, assignment_of(task)->term);
}

/* Homes */

/* By rendezvous hashing, so that an instance's coming or going moves only its own units. Those that
 * the pod's node selector rules out come last. The pod may be NULL. */
static const struct shard *find_home(const struct shards *shards, uint64_t key,
                                     const struct pod *pod)
{
    const struct shard *home = NULL;
    uint64_t highest = 0;

    VECTOR_EACH (member, &shards->members) {
        bool suits = !pod || !selector_rules_out(&(*member)->territory.selector,
                                                 &pod->shape->rules->node_selector);
        uint64_t weight = hash_string((*member)->name, key) >> 1 | (uint64_t)suits << 63;

        if (!home || weight > highest) {
            home = *member;
            highest = weight;
        }
    }
    return home;
}

/* Pods of one owner share a home, where they can't be placed in ignorance of each other. */
static uint64_t key_of_pod(const struct pod *pod)
{
    const char *family = pod->application ? pod->application : pod->owner.uid;

    return hash_string(family ? family : pod->object.uid, 0);
}

static uint64_t key_of_gang(const struct gang *gang)
{
    return hash_string(gang->key.name.name, hash_string(gang->key.namespace, 0));
}

/* Coming and going */

static void set_elsewhere(struct engine *engine, struct task *task, bool elsewhere)
{
    if (task->elsewhere == elsewhere)
        return;
    task->elsewhere = elsewhere;
    if (task->allocation.site)
        return;
    task_requeue(engine, task);
    /* Others may write its status and its nomination while it is away. */
    task->unit.told_cause = 0;
    nomination_forget(engine, task);
    nomination_read(engine, task);
}

/* Each hop doubles the rest that follows it, so a unit makes few however long it waits. */
static void begin_rest(struct engine *engine, struct unit *unit, const struct task *carrier)
{
    int32_t hops = assignment_of(carrier)->hops;
    millis rest = hops ? FIRST_REST << MIN(hops - 1, MOST_REST_DOUBLINGS) : 0;

    unit->rests_until = MAX(unit->rests_until, engine->now + rest);
}

static void write_assignment(const struct task *task, struct assignment next, struct effects *out)
{
    struct assignment *copy = arena_new(&out->arena, struct assignment);
    struct effect effect = {EFFECT_ASSIGN, task->pod, .assignment = copy};

    *copy = next;
    copy->version = assignment_of(task)->version;
    vector_push(&out->list, effect);
}

/* A NULL instance takes the assignment away. */
static void assign(struct task *task, const struct shard *to, int32_t hops, struct effects *out)
{
    write_assignment(task, (struct assignment){.term = to ? to->term : NULL, .hops = hops}, out);
    task->assigning = version_digest(task);
}

/* Lone pods */

static void review_task(struct engine *engine, struct task *task)
{
    const struct shards *shards = engine->shards;
    const struct shard *holder = assignee(engine, task);

    if (!holder && !task->pod->node_name)
        holder = find_home(shards, key_of_pod(task->pod), task->pod);

    bool here = shards->serving && holder == shards->self && !task->assigning;

    if (here && task->elsewhere)
        begin_rest(engine, &task->unit, task);
    set_elsewhere(engine, task, !here);
}

void custody_note_pod(struct engine *engine, struct task *task)
{
    if (task->assigning != version_digest(task))
        task->assigning = 0;
    if (!task->gang)
        review_task(engine, task);
}

/* Gangs */

/* What a gang's members show. */
struct survey {
    struct task *carrier;      /* one that is assigned to this instance */
    struct task *extra;        /* another */
    struct task *anchor;       /* the one to assign, if none is */
    const struct shard *rival; /* the first by name of the others that are named */
    const struct shard *host;  /* on whose nodes members run: this one, or the first by name */
    bool assigning;
    bool binding;
    bool waiting;
};

static bool seeks_a_node(const struct task *task)
{
    return task->pipeline && !task->allocation.site && !task->pod->terminating &&
           !pod_finished(task->pod);
}

/* Rivals should pick the same pod, so that the server lets only one of them win. */
static bool anchors_better(const struct task *a, const struct task *b)
{
    if (seeks_a_node(a) != seeks_a_node(b))
        return seeks_a_node(a);
    if (a->pod->object.created != b->pod->object.created)
        return a->pod->object.created < b->pod->object.created;
    return strcmp(a->pod->object.name, b->pod->object.name) < 0;
}

static const struct shard *first_by_name(const struct shard *a, const struct shard *b)
{
    return !a || (b && strcmp(b->name, a->name) < 0) ? b : a;
}

static void survey_host(const struct shards *shards, const struct task *task, struct survey *survey)
{
    if (survey->host == shards->self || !task_is_staying(task) || !task->allocation.site->node)
        return;

    const struct shard *host = shards_find_node(shards, task->allocation.site->node);

    survey->host = host == shards->self ? host : first_by_name(survey->host, host);
}

static struct survey survey_gang(const struct engine *engine, const struct gang *gang)
{
    const struct shards *shards = engine->shards;
    struct survey survey = {0};

    LIST_EACH (task, &gang->members, struct task, in_gang) {
        const struct shard *named = assignee(engine, task);

        if (named != shards->self)
            survey.rival = first_by_name(survey.rival, named);
        else if (survey.carrier)
            survey.extra = task;
        else
            survey.carrier = task;
        if (!survey.anchor || anchors_better(task, survey.anchor))
            survey.anchor = task;
        survey_host(shards, task, &survey);
        survey.assigning |= task->assigning != 0;
        survey.binding |= task->allocation.site && !task->allocation.bound;
        survey.waiting |= seeks_a_node(task);
    }
    return survey;
}

enum custody {
    CUSTODY_ELSEWHERE,
    CUSTODY_AWAITED, /* an assignment is under way */
    CUSTODY_HERE,
};

/* A gang is let go only with no bind in flight, so that the next instance sees where it runs. */
static enum custody judge_assigned(const struct shards *shards, const struct survey *survey,
                                   struct effects *out)
{
    const struct shard *host = survey->host;

    if (survey->extra) {
        assign(survey->extra, NULL, 0, out);
        return CUSTODY_AWAITED;
    }
    if (survey->rival) {
        if (!survey->binding && first_by_name(shards->self, survey->rival) == survey->rival)
            assign(survey->carrier, NULL, 0, out);
        return CUSTODY_ELSEWHERE;
    }
    if (!host || host == shards->self || !survey->waiting || survey->binding)
        return CUSTODY_HERE;
    if (host->bulletin.serving)
        assign(survey->carrier, host, assignment_of(survey->carrier)->hops, out);
    return CUSTODY_ELSEWHERE;
}

static enum custody judge_unassigned(const struct shards *shards, const struct gang *gang,
                                     const struct survey *survey, struct effects *out)
{
    const struct pod *example = survey->anchor ? survey->anchor->pod : NULL;
    const struct shard *home =
        survey->host ? survey->host : find_home(shards, key_of_gang(gang), example);

    if (survey->rival || home != shards->self)
        return CUSTODY_ELSEWHERE;
    if (!survey->waiting)
        return CUSTODY_HERE;
    assign(survey->anchor, shards->self, 0, out);
    return CUSTODY_AWAITED;
}

static void set_custody(struct engine *engine, struct gang *gang, enum custody custody)
{
    bool elsewhere = custody == CUSTODY_ELSEWHERE;

    LIST_EACH (task, &gang->members, struct task, in_gang)
        set_elsewhere(engine, task, custody != CUSTODY_HERE);
    if (gang->elsewhere == elsewhere)
        return;
    gang->elsewhere = elsewhere;
    gang->status_owed = true;
    hold_drop(engine, gang->unit.hold, "it went to another instance");
    gang_stop_waiting(engine, gang);
    /* An onlooker's verdict on its start may be out of date, and could lead to evictions. */
    if (!elsewhere && gang->start == START_BROKEN) {
        gang->start = START_NONE;
        gang->short_since = 0;
    }
}

void custody_review_gang(struct engine *engine, struct gang *gang, struct effects *out)
{
    const struct shards *shards = engine->shards;

    if (!shards->serving) {
        set_custody(engine, gang, CUSTODY_ELSEWHERE);
        return;
    }

    struct survey survey = survey_gang(engine, gang);
    enum custody custody = gang->elsewhere ? CUSTODY_ELSEWHERE : CUSTODY_AWAITED;

    if (!survey.assigning)
        custody = survey.carrier ? judge_assigned(shards, &survey, out)
                                 : judge_unassigned(shards, gang, &survey, out);
    if (custody == CUSTODY_HERE && gang->elsewhere && survey.carrier)
        begin_rest(engine, &gang->unit, survey.carrier);
    set_custody(engine, gang, custody);
}

/* Either */

void custody_review_all(struct engine *engine)
{
    LIST_EACH (task, &engine->tasks, struct task, link) {
        if (!task->gang)
            review_task(engine, task);
    }
    LIST_EACH (gang, &engine->gangs.all, struct gang, link)
        gang_unsettle(engine, gang);
}

void custody_note_failure(struct engine *engine, struct task *task)
{
    if (!task->assigning)
        return;
    task->assigning = 0;
    unit_as_a_whole(&task->unit)->rests_until = engine->now + REST_AFTER_FAILED_WRITE;
    if (task->gang)
        gang_unsettle(engine, task->gang);
    else
        review_task(engine, task);
}

static struct task *find_carrier(const struct engine *engine, struct unit *unit)
{
    unit = unit_as_a_whole(unit);
    if (!unit->of_gang)
        return unit_task(unit);

    struct survey survey = survey_gang(engine, unit_gang(unit));

    return survey.carrier ? survey.carrier : survey.anchor;
}

void custody_hand_on(struct engine *engine, struct unit *unit, const struct shard *to,
                     struct effects *out)
{
    struct task *carrier = find_carrier(engine, unit);

    assign(carrier, to, MIN(assignment_of(carrier)->hops, INT32_MAX - 1) + 1, out);
    if (carrier->gang)
        set_custody(engine, carrier->gang, CUSTODY_ELSEWHERE);
    else
        set_elsewhere(engine, carrier, true);
}

const struct pod *custody_write_proof(struct engine *engine, struct unit *unit, int64_t proof,
                                      struct effects *out)
{
    const struct task *carrier = find_carrier(engine, unit);
    struct assignment next = {
        .term = engine->shards->self->term, .hops = assignment_of(carrier)->hops, .proof = proof};

    write_assignment(carrier, next, out);
    return carrier->pod;
}
