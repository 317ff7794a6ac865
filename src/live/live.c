#include "live/live.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "live/peers.h"
#include "live/sources.h"
#include "net/backoff.h"

enum {
    /* Few enough that the sockets are served between steps. */
    ATTEMPTS_IN_A_STEP = 256
};

#define STOP_GRACE SECONDS(5)
#define RELEASE_GRACE SECONDS(2)
#define TIDY_INTERVAL SECONDS(5)

struct live {
    struct loop *loop;
    struct kube_client *client;
    struct engine *engine;
    struct outlet outlet;
    struct sources *sources; /* NULL until the first attempt at the Lease is over */
    struct effects effects;
    struct timer *step;
    millis next_tidy;
    struct run_status status;
    const struct dry_run *dry_run; /* may be NULL */
    const struct witness *witness; /* may be NULL */

    struct lease *lease; /* NULL with no election, when it always leads */
    enum lease_role role;
    millis term_margin; /* from its deadline until a rival may lead */
    bool catching_up;

    const struct territory *territory;
    struct peers *peers; /* NULL unless it shares the cluster */
    millis term_ends;    /* for its peers, unless it is renewed by then; 0 until it leads */
    void (*on_refused)(void *context, const char *cause);
    void *refused_context;

    enum {
        RUNNING,
        FINISHING_WRITES,
        RELEASING,
    } phase;
    struct timer *stop_deadline;
    loop_callback on_stopped;
    void *stopped_context;
};

static void wake(void *context)
{
    struct live *live = context;

    timer_defer(live->step);
}

static void apply(void *context, const struct event *event)
{
    struct live *live = context;

    if (live->dry_run)
        dry_run_note_event(live->dry_run, live->engine, event);
    if (live->witness)
        live->witness->on_event(live->witness->context, event);
    engine_apply(live->engine, event, loop_now(live->loop));
    wake(live);
}

static void carry_out(struct live *live, const struct effect *effect)
{
    if (live->dry_run)
        dry_run_note_effect(live->dry_run, effect);
    else if (effect->type != EFFECT_BULLETIN)
        outlet_send(&live->outlet, effect);
    else if (effect->message)
        live->on_refused(live->refused_context, effect->message);
    else
        peers_publish(live->peers, effect->bulletin);
}

/* An effect that needed no write brings no answer to prompt the next step. */
static bool must_prompt_itself(const struct live *live, struct step_limits limits)
{
    size_t effects = live->effects.list.count;

    if (!effects)
        return false;
    return live->dry_run ||
           (effects >= limits.reports && writer_room(live->outlet.writer, LANE_STATUS));
}

static void decide(struct live *live)
{
    struct writer *writer = live->outlet.writer;
    millis now = loop_now(live->loop);
    struct step_limits limits = {
        .binds = writer_room(writer, LANE_BIND),
        .reports = writer_room(writer, LANE_STATUS),
        .attempts = ATTEMPTS_IN_A_STEP,
    };
    nanos began = loop_nanos(live->loop);
    bool again = engine_step(live->engine, now, limits, &live->effects);
    nanos ended = loop_nanos(live->loop);
    millis next = engine_next_wake(live->engine);

    live->status.steps++;
    live->outlet.locks.wanted = engine_policy(live->engine)->locks_nodes;
    histogram_add(&live->outlet.activity.steps, ended - began);
    if (live->witness)
        live->witness->on_step(live->witness->context, &live->effects, began, ended);
    VECTOR_EACH (effect, &live->effects.list)
        carry_out(live, effect);
    if (again || must_prompt_itself(live, limits))
        timer_start(live->step, 0);
    else if (next != NEVER)
        timer_start(live->step, next - now);
    effects_clear(&live->effects);
}

static void stand_by(struct live *live)
{
    millis now = loop_now(live->loop);

    if (now < live->next_tidy) {
        timer_start(live->step, live->next_tidy - now);
        return;
    }
    engine_tidy(live->engine, now);
    live->next_tidy = now + TIDY_INTERVAL;
}

static void abandon_writes(struct live *live)
{
    writer_abandon(live->outlet.writer);
    node_locks_clear(&live->outlet.locks);
}

/* Ends the phase of stopping that it is in. */
static void go_on_stopping(void *context)
{
    struct live *live = context;
    struct writer *writer = live->outlet.writer;

    /* A bind may yet land, so a successor must wait out the term. */
    if (live->phase == RELEASING || !live->lease || writer_counts(writer, LANE_BIND).pending) {
        live->on_stopped(live->stopped_context);
        return;
    }
    live->phase = RELEASING;
    abandon_writes(live);
    writer_set_term(writer, 0, 0);
    timer_start(live->stop_deadline, RELEASE_GRACE);
    lease_release(live->lease, live->on_stopped, live->stopped_context);
}

static void step(void *context)
{
    struct live *live = context;
    bool leading = live->role == LEASE_LEADING;

    if (live->phase == FINISHING_WRITES && (!leading || writer_is_idle(live->outlet.writer)))
        go_on_stopping(live);
    if (live->phase != RUNNING)
        return;
    if (!leading) {
        stand_by(live);
        return;
    }
    if (live->catching_up) {
        if (sources_are_behind(live->sources))
            return;
        live->catching_up = false;
        log_info("caught up with the last leader's writes");
    }
    decide(live);
}

static void start_sources(struct live *live)
{
    struct sources_options options = {live->client, live->engine, &live->outlet,
                                      wake,         live,         .shared = live->peers != NULL};

    live->sources = sources_start(&options);
}

/* What it had decided and not seen written means nothing once another has led. */
static void forget_term(struct live *live)
{
    if (live->witness)
        live->witness->on_reset(live->witness->context);
    abandon_writes(live);
    sources_destroy(live->sources);
    engine_reset(live->engine);
    if (live->territory)
        engine_set_territory(live->engine, live->territory, live->peers != NULL);
    if (live->peers)
        peers_begin_term(live->peers);
    live->term_ends = 0;
    start_sources(live);
}

static void on_role(void *context, enum lease_role role)
{
    struct live *live = context;
    enum lease_role before = live->role;

    live->role = role;
    live->status.leading = role == LEASE_LEADING;
    live->status.terms += role == LEASE_LEADING;
    live->outlet.standing_by = role == LEASE_STANDING_BY || live->dry_run;
    if (!live->sources) {
        start_sources(live); /* lists that begin now have nothing to catch up with */
    } else if (role == LEASE_STANDING_BY) {
        forget_term(live);
    } else if (before == LEASE_STANDING_BY) {
        live->catching_up = true;
        sources_catch_up(live->sources);
    }
    wake(live);
}

/* Though nobody else has held its Lease, its peers may have taken its units and its batons. */
static void note_renewal(struct live *live, millis deadline)
{
    if (live->term_ends && loop_now(live->loop) >= live->term_ends) {
        log_warning("the other instances may have given this one up, so it starts afresh");
        forget_term(live);
    }
    live->term_ends = deadline + live->term_margin;
    peers_beat(live->peers);
}

static void on_deadline(void *context)
{
    struct live *live = context;
    millis deadline = lease_deadline(live->lease);

    if (live->peers && deadline)
        note_renewal(live, deadline);
    writer_set_term(live->outlet.writer, deadline, deadline + live->term_margin);
}

static void compete(struct live *live, const struct live_options *options)
{
    char identity[sizeof(live->outlet.host) + sizeof("_0123456789abcdef")];
    struct arena scratch = {0};
    struct lease_options lease = {
        .namespace = options->lease_namespace,
        .name = live->territory ? peers_lease_name(&scratch, options->lease_name, live->territory)
                                : options->lease_name,
        .identity = identity,
        .times = options->lease_times,
        .on_change = on_role,
        .on_deadline = on_deadline,
        .context = live,
    };

    snprintf(identity, sizeof(identity), "%s_%012" PRIx64, live->outlet.host,
             (uint64_t)jitter_between(0, (INT64_C(1) << 48) - 1));
    live->term_margin = lease.times.duration - lease.times.renew_deadline;
    live->outlet.standing_by = true;
    writer_set_term(live->outlet.writer, 0, 0);
    live->lease = lease_start(live->client, &lease);
    if (live->territory)
        live->peers = peers_start(&(struct peers_options){live->client, live->lease, &live->outlet,
                                                          lease.namespace, options->lease_name,
                                                          live->territory});
    arena_free(&scratch);
}

struct live *live_start(struct kube_client *client, struct engine *engine,
                        const struct live_options *options)
{
    struct live *live = xmalloc(sizeof(*live));
    struct loop *loop = kube_client_loop(client);

    *live = (struct live){
        .loop = loop,
        .client = client,
        .engine = engine,
        .outlet =
            {
                .writer = writer_create(client, options->max_in_flight, wake, live),
                .apply = apply,
                .context = live,
                .locks.loop = loop,
            },
        .step = timer_new(loop, step, live),
        .dry_run = options->dry_run,
        .witness = options->witness,
        .role = LEASE_STANDING_BY,
        .territory = options->territory,
        .on_refused = options->on_refused,
        .refused_context = options->context,
        .stop_deadline = timer_new(loop, go_on_stopping, live),
    };
    live->status.dry_run = options->dry_run != NULL;
    gethostname(live->outlet.host, sizeof(live->outlet.host) - 1);
    string_to_lower(live->outlet.host);
    if (live->territory)
        engine_set_territory(engine, live->territory, options->lease_name != NULL);
    if (options->lease_name)
        compete(live, options);
    else
        on_role(live, LEASE_LEADING);
    return live;
}

void live_stop(struct live *live, loop_callback on_stopped, void *context)
{
    assert(live->phase == RUNNING);
    live->phase = FINISHING_WRITES;
    live->on_stopped = on_stopped;
    live->stopped_context = context;
    node_locks_drop_waiters(&live->outlet.locks);
    timer_start(live->stop_deadline, STOP_GRACE);
    wake(live);
}

void live_destroy(struct live *live)
{
    if (!live)
        return;
    peers_destroy(live->peers);
    lease_destroy(live->lease);
    sources_destroy(live->sources);
    writer_destroy(live->outlet.writer);
    node_locks_clear(&live->outlet.locks);
    map_free(&live->outlet.kind_of_family);
    effects_free(&live->effects);
    timer_free(live->step);
    timer_free(live->stop_deadline);
    free(live);
}

bool live_set_policy(struct live *live, struct policy *policy, struct error *error)
{
    wake(live);
    policy->volumes_bind_at_once = live->dry_run != NULL;
    return engine_set_policy(live->engine, policy, error);
}

void live_record(struct live *live, const struct notice_type *type, const char *kind,
                 struct pod_reference object, const char *note)
{
    struct pod_facts facts = {.pod = object, .kind = kind, .scheduler = "berth", .detail = note};

    if (!live->outlet.standing_by)
        notice_submit(&live->outlet, type, &facts);
}

const char *live_host(const struct live *live)
{
    return live->outlet.host;
}

bool live_is_ready(const struct live *live)
{
    return live->phase == RUNNING && live->sources && sources_are_listed(live->sources) &&
           !(live->lease && lease_is_refused(live->lease));
}

const struct run_status *live_status(const struct live *live)
{
    return &live->status;
}

const struct activity *live_activity(const struct live *live)
{
    return &live->outlet.activity;
}

const struct writer *live_writer(const struct live *live)
{
    return live->outlet.writer;
}
