#include "support/sim.h"

#include "codec/document.h"
#include "codec/time.h"
#include "dialect/berth/start_mark.h"
#include "dialect/config.h"
#include "dialect/volcano/vgpu.h"

#define GRANTS_KEY "volcano.sh/vgpu-ids-new"
/* 2026-01-01T00:00:00Z */
#define SIM_EPOCH SECONDS(1767225600)

struct outcome {
    const char *sent_to;
    const char *reason;
    const char *message;
    const char *mark;
    const char *grants;
    const char *eviction;
    const char *claimant;
};

static const char *or_empty(const char *string)
{
    return string ? string : "";
}

/* The engine */

static struct policy *read_policy(const char *text)
{
    struct config *config = config_create(engine_has_plugin);
    struct error error;

    if (!config_read_bytes(config, "config", text, strlen(text), &error))
        fail_msg("%s", error.message);

    struct policy *policy = config_take_policy(config);

    config_free(config);
    return policy;
}

static struct policy *make_policy(const struct sim *sim)
{
    struct policy *policy = sim->config ? read_policy(sim->config) : sim->create_policy();

    atoms_add(&policy->scheduler_names, &policy->arena, "default-scheduler");
    return policy;
}

static void start_engine(struct sim *sim)
{
    struct error error;

    engine_destroy(sim->engine);
    sim->engine = engine_create(make_policy(sim), &error);
    if (!sim->engine)
        fail_msg("%s", error.message);
}

static void clear(struct sim *sim)
{
    engine_destroy(sim->engine);
    store_free(&sim->store);
    map_free(&sim->outcomes);
    text_free(&sim->incidents);
    text_free(&sim->claim_writes);
    arena_free(&sim->arena);
    *sim = (struct sim){.now = SIM_EPOCH, .create_policy = sim->create_policy};
}

void sim_reset(struct sim *sim)
{
    clear(sim);
    start_engine(sim);
}

void sim_configure(struct sim *sim, const char *config)
{
    sim->config = arena_copy(&sim->arena, config);
    sim_restart(sim);
}

void sim_reload(struct sim *sim, const char *config)
{
    struct error error;

    sim->config = arena_copy(&sim->arena, config);
    if (!engine_set_policy(sim->engine, make_policy(sim), &error))
        fail_msg("%s", error.message);
}

int sim_setup(void **state)
{
    struct sim *sim = xcalloc(1, sizeof(*sim));

    sim->create_policy = policy_create_default;
    sim_reset(sim);
    *state = sim;
    return 0;
}

int sim_teardown(void **state)
{
    clear(*state);
    free(*state);
    return 0;
}

void sim_send(struct sim *sim, struct event event)
{
    engine_apply(sim->engine, &event, sim->now);
}

static void send_record(struct sim *sim, enum event_type type, const struct record *record)
{
    sim_send(sim, (struct event){type, .object = record_decode(record)});
}

void sim_relist(struct sim *sim)
{
    sim_send(sim, (struct event){.type = EVENT_LIST_BEGIN});
    LIST_EACH (record, &sim->store.records, struct record, link)
        send_record(sim, EVENT_UPSERT, record);
    sim_send(sim, (struct event){.type = EVENT_LIST_END});
}

void sim_restart(struct sim *sim)
{
    map_free(&sim->outcomes);
    start_engine(sim);
    sim_relist(sim);
}

/* Objects */

static struct record *existing(const struct sim *sim, const char *kind, const char *name)
{
    struct record *record = store_find(&sim->store, kind, name);

    if (!record)
        fail_msg("there is no %s %s", kind, name);
    return record;
}

static void visit_yaml(struct document_visitor visitor, const char *format, va_list arguments)
{
    struct text yaml = {0};
    struct error error;

    text_vformat(&yaml, format, arguments);
    if (!document_read_bytes("test", yaml.bytes, yaml.length, &visitor, &error))
        fail_msg("%s\n%s", error.message, yaml.bytes);
    text_free(&yaml);
}

static bool apply_document(void *context, const struct value *document, struct error *error)
{
    struct sim *sim = context;

    (void)error;
    send_record(sim, EVENT_UPSERT, store_put(&sim->store, document));
    return true;
}

void sim_apply(struct sim *sim, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    visit_yaml((struct document_visitor){apply_document, .context = sim}, format, arguments);
    va_end(arguments);
}

static bool patch_record(void *record, const struct value *patch, struct error *error)
{
    (void)error;
    store_patch(record, patch);
    return true;
}

void sim_patch(struct sim *sim, const char *kind, const char *name, const char *format, ...)
{
    struct record *record = existing(sim, kind, name);
    va_list arguments;

    va_start(arguments, format);
    visit_yaml((struct document_visitor){patch_record, .context = record}, format, arguments);
    va_end(arguments);
    send_record(sim, EVENT_UPSERT, record);
}

void sim_delete(struct sim *sim, const char *kind, const char *name)
{
    struct record *record = existing(sim, kind, name);

    if (strcmp(kind, "Pod") == 0)
        map_remove_string(&sim->outcomes, name);
    send_record(sim, EVENT_DELETE, record);
    store_remove(&sim->store, record);
}

void sim_add_node(struct sim *sim, const char *name, struct node_options options)
{
    bool limits_pods = strstr(options.allocatable, "pods:") != NULL;

    sim_apply(sim,
              "apiVersion: v1\nkind: Node\n"
              "metadata: {name: %s, labels: {kubernetes.io/hostname: %s, %s}}\n"
              "spec: {%s}\nstatus: {allocatable: {%s%s}, %s}\n",
              name, name, or_empty(options.labels), or_empty(options.spec),
              limits_pods ? "" : "pods: 110, ", options.allocatable, or_empty(options.status));
}

void sim_add_pod(struct sim *sim, const char *name, struct pod_options options)
{
    const char *slash = strchr(name, '/');
    const char *namespace = slash ? sim_format(sim, "%.*s", (int)(slash - name), name) : "default";

    sim_apply(sim,
              "apiVersion: v1\nkind: Pod\n"
              "metadata: {name: %s, namespace: %s, labels: {%s}, annotations: {%s}, %s}\n"
              "spec: {containers: [{name: main, resources: {limits: {%s}}, %s}], %s}\n"
              "status: {%s}\n",
              slash ? slash + 1 : name, namespace, or_empty(options.labels),
              or_empty(options.annotations), or_empty(options.metadata), or_empty(options.requests),
              options.container ? options.container : "image: app", or_empty(options.spec),
              or_empty(options.status));
}

/* Effects */

static const char *name_of(struct sim *sim, const struct object *object)
{
    if (strcmp(object->namespace, "default") == 0)
        return arena_copy(&sim->arena, object->name);
    return sim_format(sim, "%s/%s", object->namespace, object->name);
}

static struct outcome *outcome_of(struct sim *sim, const char *pod)
{
    struct outcome *outcome = map_get_string(&sim->outcomes, pod);

    if (!outcome) {
        outcome = arena_new(&sim->arena, struct outcome);
        map_put_string(&sim->outcomes, arena_copy(&sim->arena, pod), outcome);
    }
    return outcome;
}

void sim_confirm_bind(struct sim *sim, const char *pod)
{
    const char *uid = sim_get_pod(sim, pod)->object.uid;

    sim_send(sim, (struct event){EVENT_BIND_DONE, .pod_uid = uid});
    if (outcome_of(sim, pod)->grants)
        sim_patch(sim, "Pod", pod, "metadata: {annotations: {" GRANTS_KEY ": '%s'}}",
                  outcome_of(sim, pod)->grants);
    sim_patch(sim, "Pod", pod, "{spec: {nodeName: %s}, metadata: {annotations: {%s}}}",
              outcome_of(sim, pod)->sent_to, or_empty(outcome_of(sim, pod)->mark));
}

void sim_fail_bind(struct sim *sim, const char *pod, const char *message)
{
    const char *uid = sim_get_pod(sim, pod)->object.uid;

    outcome_of(sim, pod)->sent_to = NULL;
    sim_send(sim, (struct event){EVENT_BIND_FAILED, .pod_uid = uid, .message = message});
}

void sim_fail_eviction(struct sim *sim, const char *pod)
{
    outcome_of(sim, pod)->eviction = NULL;
    sim_send(sim, (struct event){EVENT_EVICT_FAILED, .pod_uid = sim_get_pod(sim, pod)->object.uid});
}

static void note_bind(struct sim *sim, const char *pod, const struct effect *effect)
{
    struct outcome *outcome = outcome_of(sim, pod);
    char mark[START_MARK_TEXT_SIZE];

    if (*sim_node_of(sim, pod))
        fail_msg("%s is bound twice", pod);
    *outcome = (struct outcome){.sent_to = arena_copy(&sim->arena, effect->node)};
    if (effect->mark)
        outcome->mark =
            sim_format(sim, START_MARK_KEY ": '%s'", start_mark_format(effect->mark, mark));
    if (effect->pod && effect->grants) {
        struct text grants = {0};

        vgpu_format_assignment(&grants, effect->pod->shape->devices, effect->grants);
        outcome->grants = arena_copy(&sim->arena, text_string(&grants));
        text_free(&grants);
    }
    sim->binds++;
}

/* The pod's name is NULL for an effect that has none. */
static void note_effect(struct sim *sim, const char *pod, const struct effect *effect)
{
    if (effect->type == EFFECT_BIND) {
        note_bind(sim, pod, effect);
    } else if (effect->type == EFFECT_WAITING) {
        outcome_of(sim, pod)->reason = reason_name(effect->reason);
        outcome_of(sim, pod)->message = arena_copy(&sim->arena, effect->message);
        sim->reports++;
    } else if (effect->type == EFFECT_EVICT) {
        outcome_of(sim, pod)->eviction = arena_copy(&sim->arena, effect->message);
        outcome_of(sim, pod)->claimant =
            effect->claimant ? name_of(sim, &effect->claimant->object) : NULL;
        sim->evictions++;
    } else if (effect->type == EFFECT_BIND_CLAIM) {
        text_format(&sim->claim_writes, "%s%c%s ", effect->claim->object.name,
                    effect->volume ? '=' : '@',
                    effect->volume ? effect->volume->object.name : effect->node);
    } else if (effect->type == EFFECT_INCIDENT) {
        text_format(&sim->incidents, "%s\n", effect->incident->message);
    } else if (effect->type == EFFECT_GANG_STATUS) {
        sim->status = *effect->status;
        sim->status.message = arena_copy(&sim->arena, effect->status->message);
    }
}

struct write {
    enum effect_type type;
    const char *pod;
    const char *node;
};

static void show_nomination(struct sim *sim, struct write write)
{
    if (!string_equal(sim_get_pod(sim, write.pod)->nominated_node, write.node))
        sim_patch(sim, "Pod", write.pod, "status: {nominatedNodeName: %s}",
                  write.node ? write.node : "null");
}

/* Does what the API server would. */
static void carry_out(struct sim *sim, struct write write)
{
    char deadline[TIME_TEXT_SIZE];

    if (write.type == EFFECT_WAITING)
        show_nomination(sim, write);
    if (write.type == EFFECT_BIND && !sim->hold_binds)
        sim_confirm_bind(sim, write.pod);
    else if (write.type == EFFECT_EVICT && !sim->hold_evictions)
        sim_patch(sim, "Pod", write.pod, "metadata: {deletionTimestamp: '%s'}",
                  time_format(sim->now + SECONDS(30), deadline));
    else if (write.type == EFFECT_FAIL)
        sim_patch(sim, "Pod", write.pod, "status: {phase: Failed}");
}

static void audit(const struct sim *sim)
{
    struct error error;

    if (!engine_audit(sim->engine, &error))
        fail_msg("audit: %s", error.message);
}

size_t sim_step_within(struct sim *sim, struct step_limits limits)
{
    struct effects effects = {0};
    VECTOR(struct write) writes = {0};
    size_t binds_before = sim->binds;

    sim->unfinished = engine_step(sim->engine, sim->now, limits, &effects);
    audit(sim);
    /* Effects borrow the engine's pods, so all are read before any is answered. */
    VECTOR_EACH (effect, &effects.list) {
        struct write write = {effect->type, effect->pod ? name_of(sim, &effect->pod->object) : NULL,
                              arena_copy(&effects.arena, effect->node)};

        note_effect(sim, write.pod, effect);
        vector_push(&writes, write);
    }
    VECTOR_EACH (write, &writes)
        carry_out(sim, *write);
    audit(sim);
    sim->last_effects = writes.count;
    vector_free(&writes);
    effects_free(&effects);
    return sim->binds - binds_before;
}

size_t sim_step(struct sim *sim)
{
    size_t binds = sim_step_within(sim, STEP_UNLIMITED);

    while (sim->last_effects)
        binds += sim_step_within(sim, STEP_UNLIMITED);
    return binds;
}

size_t sim_advance(struct sim *sim, millis duration)
{
    millis end = sim->now + duration;
    size_t binds = sim_step(sim);

    while (sim->now < end) {
        millis wake = engine_next_wake(sim->engine);

        sim->now = MIN(MAX(wake, sim->now + 1), end);
        binds += sim_step(sim);
    }
    return binds;
}

/* Questions */

const struct pod *sim_get_pod(const struct sim *sim, const char *name)
{
    return (const struct pod *)existing(sim, "Pod", name)->object;
}

const char *sim_node_of(const struct sim *sim, const char *pod)
{
    const struct outcome *outcome = map_get_string(&sim->outcomes, pod);
    atom bound_to = sim_get_pod(sim, pod)->node_name;

    return or_empty(bound_to || !outcome ? bound_to : outcome->sent_to);
}

const char *sim_grants(struct sim *sim, const char *pod)
{
    const struct value *tree = store_find(&sim->store, "Pod", pod)->tree;
    const struct value *grants = value_get(value_at(tree, "metadata.annotations"), GRANTS_KEY);

    return grants ? arena_copy(&sim->arena, grants->text) : "";
}

const char *sim_reason(const struct sim *sim, const char *pod)
{
    const struct outcome *outcome = map_get_string(&sim->outcomes, pod);

    return outcome ? or_empty(outcome->reason) : "";
}

const char *sim_message(const struct sim *sim, const char *pod)
{
    const struct outcome *outcome = map_get_string(&sim->outcomes, pod);

    return outcome ? or_empty(outcome->message) : "";
}

const char *sim_eviction(const struct sim *sim, const char *pod)
{
    const struct outcome *outcome = map_get_string(&sim->outcomes, pod);

    return outcome ? or_empty(outcome->eviction) : "";
}

const char *sim_claimant(const struct sim *sim, const char *pod)
{
    const struct outcome *outcome = map_get_string(&sim->outcomes, pod);

    return outcome ? or_empty(outcome->claimant) : "";
}

size_t sim_count_placed(const struct sim *sim, const char *prefix)
{
    size_t count = 0;

    LIST_EACH (record, &sim->store.records, struct record, link) {
        if (record->object->kind == OBJECT_POD && string_starts_with(record->name, prefix))
            count += *sim_node_of(sim, record->name) != '\0';
    }
    return count;
}

int64_t sim_queue_used(const struct sim *sim, const char *path, const char *resource)
{
    struct arena arena = {0};
    struct queue_views views;
    int64_t used = -1;

    engine_view_queues(sim->engine, &arena, &views);
    VECTOR_EACH (view, &views) {
        if (strcmp(view->path, path) == 0)
            used = resources_get(&view->used, atom_find(resource));
    }
    arena_free(&arena);
    return used;
}

int64_t sim_used(const struct sim *sim, const char *node, const char *resource)
{
    struct arena arena = {0};
    struct node_views views;
    int64_t used = -1;

    engine_view_nodes(sim->engine, &arena, &views);
    VECTOR_EACH (view, &views) {
        if (strcmp(view->node->object.name, node) == 0)
            used = resources_get(&view->used, atom_find(resource));
    }
    arena_free(&arena);
    return used;
}
