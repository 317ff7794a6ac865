#include "engine/revision.h"

#include "engine/seating.h"

struct bundle {
    struct task *head;
    struct cost cost;
    bool spared;
    size_t from; /* its victims' positions in the toll */
    size_t to;
};

/* A placement that has been found, while its victims are whittled down. */
struct revision {
    struct eviction_plan *plan;
    struct search *search;
    VECTOR(struct bundle) bundles;
    VECTOR(struct bundle *) dearest_first;
    struct map members; /* by allocation */
    int *moved_seats;
};

static void list_bundles(struct revision *revision)
{
    struct toll *toll = &revision->plan->toll;

    toll_count(toll);
    VECTOR_EACH (victim, &toll->victims) {
        if (victim->task == victim->head)
            vector_push(&revision->bundles, (struct bundle){.head = victim->task});
    }
}

/* Starts again, with no member placed. */
static bool remove_victims(struct revision *revision)
{
    struct toll *toll = &revision->plan->toll;

    search_undo(revision->search);
    VECTOR_EACH (bundle, &revision->bundles) {
        bundle->from = toll_count(toll);
        if (!bundle->spared && bundle->head->allocation.site && !toll_take(toll, bundle->head))
            return false;
        bundle->to = toll_count(toll);
    }
    return true;
}

/* Plays the plan from its start, with the victims gone before any member comes. */
static bool prove(struct revision *revision, const int *seats)
{
    return remove_victims(revision) &&
           crew_take_seats(revision->search->engine, revision->search->crew, seats);
}

/* Sparing */

struct members {
    const struct member **items;
    size_t count;
    size_t capacity;
};

static void unseat(struct revision *revision, const struct member *member, struct members *out)
{
    if (member && member_is_placed(member)) {
        txn_remove(&revision->search->engine->txn, &member->task->allocation);
        vector_push(out, member);
    }
}

static bool reseat(struct revision *revision, const struct member *member)
{
    struct search *search = revision->search;
    struct engine *engine = search->engine;
    struct task *task = member->task;
    struct request request = {task->pod, task->pipeline,
                              search->crew->locality ? &search->bounds : NULL};
    int node = revision->plan->seats[member->seniority];

    if (!search_can_afford(search, task))
        return false;
    if (!placer_fits(&engine->placer, &request, node))
        node = placer_choose(&engine->placer, &request);
    if (node != NO_NODE)
        txn_place(&engine->txn, &task->allocation, node);
    return node != NO_NODE;
}

/* Puts the bundle back and finds seats again for those in its way, which costs much less than a
 * proof. If that works, the new seats are in moved_seats. */
static bool could_stay(struct revision *revision, const struct bundle *bundle)
{
    struct engine *engine = revision->search->engine;
    const struct crew *crew = revision->search->crew;
    size_t mark = txn_mark(&engine->txn);
    struct members unseated = {0};
    bool possible = true;

    for (size_t i = bundle->from; i < bundle->to; i++) {
        const struct victim *victim = &revision->plan->toll.victims.items[i];

        LIST_EACH (allocation, &engine->world.cluster.sites[victim->node]->allocations,
                   struct allocation, on_site)
            unseat(revision, map_get(&revision->members, allocation), &unseated);
        txn_place(&engine->txn, &victim->task->allocation, victim->node);
    }
    /* The bundle may be going for the sake of a quota, which any member will show. */
    for (size_t i = 0; !unseated.count && i < crew->members.count; i++)
        unseat(revision, &crew->members.items[i], &unseated);
    VECTOR_EACH (member, &unseated)
        possible = possible && reseat(revision, *member);
    if (possible)
        crew_note_seats(crew, revision->moved_seats);
    txn_undo(&engine->txn, mark);
    vector_free(&unseated);
    return possible;
}

/* Lets the bundle stay if the plan holds with moved_seats. */
static bool adopt_move(struct revision *revision, struct bundle *bundle)
{
    struct eviction_plan *plan = revision->plan;

    bundle->spared = true;
    bundle->spared = prove(revision, revision->moved_seats);
    if (bundle->spared)
        crew_note_seats(plan->bid.crew, plan->seats);
    else
        prove(revision, plan->seats);
    return bundle->spared;
}

/* With no member placed. If the crew then fits, its seats are in moved_seats. */
static bool fits_beside(struct revision *revision, const struct bundle *bundle,
                        struct bitmap *bounds)
{
    struct engine *engine = revision->search->engine;
    size_t mark = txn_mark(&engine->txn);
    struct search search;

    for (size_t i = bundle->from; i < bundle->to; i++) {
        const struct victim *victim = &revision->plan->toll.victims.items[i];

        txn_place(&engine->txn, &victim->task->allocation, victim->node);
    }
    search_begin(&search, engine, revision->search->crew, NULL);

    bool fits = search_run(&search) == FIT_YES;

    if (fits) {
        crew_note_seats(search.crew, revision->moved_seats);
        bitmap_copy(bounds, &search.bounds);
    }
    search_undo(&search);
    search_end(&search);
    txn_undo(&engine->txn, mark);
    return fits;
}

static bool has_victims_out_of_bounds(const struct revision *revision)
{
    VECTOR_EACH (victim, &revision->plan->toll.victims) {
        if (revision->search->crew->locality &&
            !bitmap_test(&revision->search->bounds, victim->node))
            return true;
    }
    return false;
}

/* Pods that go with their gang, or for a quota, may leave room in another domain. */
static bool spare_by_changing_domain(struct revision *revision)
{
    struct bitmap bounds = {0};
    bool spared = false;

    if (!has_victims_out_of_bounds(revision))
        return false;
    remove_victims(revision);
    VECTOR_EACH (item, &revision->dearest_first) {
        struct bundle *bundle = *item;

        if (bundle->from == bundle->to || !fits_beside(revision, bundle, &bounds))
            continue;
        spared = adopt_move(revision, bundle);
        if (spared)
            break;
        remove_victims(revision);
    }
    if (spared)
        bitmap_copy(&revision->search->bounds, &bounds);
    else
        prove(revision, revision->plan->seats);
    bitmap_free(&bounds);
    return spared;
}

static bool spare_by_reseating(struct revision *revision)
{
    bool any = false;

    /* A search may have sorted the members since the last time. */
    VECTOR_EACH (member, &revision->search->crew->members)
        map_put(&revision->members, &member->task->allocation, member);
    VECTOR_EACH (item, &revision->dearest_first) {
        struct bundle *bundle = *item;

        any |= bundle->from < bundle->to && could_stay(revision, bundle) &&
               adopt_move(revision, bundle);
    }
    return any;
}

static int compare_dearness(const void *first, const void *second)
{
    const struct bundle *a = *(const struct bundle *const *)first;
    const struct bundle *b = *(const struct bundle *const *)second;
    int order = cost_compare(&b->cost, &a->cost);

    return order ? order : COMPARE(b, a);
}

static void spare_all_that_can_stay(struct revision *revision)
{
    VECTOR_EACH (bundle, &revision->bundles) {
        bundle->cost = toll_cost(&revision->plan->toll, bundle->from, bundle->to);
        vector_push(&revision->dearest_first, bundle);
    }
    vector_sort(&revision->dearest_first, compare_dearness);
    /* Members that move for one bundle may leave room for another that was tried before. */
    while (spare_by_reseating(revision) || spare_by_changing_domain(revision))
        continue;
}

bool revise_plan(struct eviction_plan *plan, struct search *search)
{
    struct arena *arena = &plan->bid.arena;
    size_t count = search->crew->members.count;
    struct revision revision = {plan, search,
                                .moved_seats = arena_alloc(arena, count, sizeof(int))};

    plan->seats = arena_alloc(arena, count, sizeof(int));
    crew_note_seats(search->crew, plan->seats);
    list_bundles(&revision);

    bool proved = prove(&revision, plan->seats);

    if (proved)
        spare_all_that_can_stay(&revision);
    vector_free(&revision.bundles);
    vector_free(&revision.dearest_first);
    map_free(&revision.members);
    return proved;
}
