#include "engine/crew.h"

#include "engine/gang.h"

struct crew *crew_create(struct unit *unit, struct gang *gang, size_t role_count)
{
    struct crew *crew = xcalloc(1, sizeof(*crew));

    crew->unit = unit;
    crew->gang = gang;
    crew->locality = gang ? gang_locality(gang) : NULL;
    for (size_t i = 0; i <= role_count; i++)
        vector_push(&crew->roles, (struct role_progress){0});
    return crew;
}

struct crew *crew_of_one(struct task *task)
{
    struct crew *crew = crew_create(&task->unit, task->gang, 0);

    crew_add(crew, task, 0);
    crew->needed = 1;
    crew_finish(crew);
    return crew;
}

void crew_free(struct crew *crew)
{
    if (!crew)
        return;
    VECTOR_EACH (member, &crew->members) {
        if (member->absent) {
            object_free(&member->task->pod->object);
            free(member->task);
        }
    }
    vector_free(&crew->members);
    vector_free(&crew->kinds);
    vector_free(&crew->roles);
    free(crew);
}

struct crew *crew_acquire(struct unit *unit)
{
    return unit->of_gang ? unit_gang(unit)->crew : crew_of_one(unit_task(unit));
}

void crew_release(const struct unit *unit, struct crew *crew)
{
    if (!unit->of_gang)
        crew_free(crew);
}

static size_t find_kind(struct crew *crew, struct task *task, size_t role)
{
    for (size_t i = crew->kinds.count; i-- > 0;) {
        const struct member_kind *kind = &crew->kinds.items[i];

        if (kind->role == role && kind->example->pod->shape == task->pod->shape &&
            kind->example->pipeline == task->pipeline)
            return i;
    }
    vector_push(&crew->kinds, (struct member_kind){.example = task, .role = role});
    return crew->kinds.count - 1;
}

void crew_add(struct crew *crew, struct task *task, size_t role)
{
    struct member member = {task, find_kind(crew, task, role), .seniority = crew->members.count};
    millis limit = task->pod->run_limit;

    if (!crew->members.count || !limit || (crew->run_limit && limit > crew->run_limit))
        crew->run_limit = limit;
    crew->may_refuse |= task->pod->never_preempts || task->pipeline->profile->never_preempts;
    crew->kinds.items[member.kind].count++;
    vector_push(&crew->members, member);
}

void crew_add_absent(struct crew *crew, const struct task *model, const struct role *role,
                     size_t role_index)
{
    struct task *task = xcalloc(1, sizeof(*task));
    struct pod *pod = pod_create();

    pod->object.namespace = arena_retain(&pod->object.arena, model->pod->object.namespace);
    pod->object.name = arena_retain(&pod->object.arena, role->name);
    pod->object.uid = "";
    pod->shape = shape_retain(role->shape);
    pod->identity = identity_retain(role->identity);
    pod->priority = model->pod->priority;
    task->pod = pod;
    task->allocation.pod = pod;
    task->pipeline = model->pipeline;
    task->gang = model->gang;
    task->job = model->job;
    task->allocation.payer = model->allocation.payer;
    crew_add(crew, task, role_index);
    crew->members.items[crew->members.count - 1].absent = true;
}

static size_t role_of(const struct crew *crew, const struct member *member)
{
    return crew->kinds.items[member->kind].role;
}

static size_t excess(size_t amount, size_t over)
{
    return amount > over ? amount - over : 0;
}

void crew_finish(struct crew *crew)
{
    VECTOR_EACH (member, &crew->members) {
        member->spare = !crew_wants(crew, member);
        if (!member->spare)
            crew_count(crew, member, true);
    }
    /* With every member counted, each role's `placed` is its size. */
    VECTOR_EACH (member, &crew->members) {
        if (member->spare)
            crew_count(crew, member, true);
    }
    VECTOR_EACH (kind, &crew->kinds) {
        const struct role_progress *role = &crew->roles.items[kind->role];
        size_t for_gang = excess(crew->needed, crew->members.count - kind->count);
        size_t for_role = excess(role->needed, role->placed - kind->count);

        kind->mandatory = MAX(for_gang, for_role);
    }
    crew_recount(crew);
}

struct resources crew_least_request(const struct crew *crew, struct arena *arena)
{
    struct tally sum = {0};

    VECTOR_EACH (member, &crew->members) {
        if (!member->spare)
            tally_add(&sum, &member->task->pod->shape->request, 1);
    }

    struct resources request = tally_to_resources(&sum, arena);

    tally_free(&sum);
    return request;
}

static size_t roles_shortfall(const struct crew *crew)
{
    size_t sum = 0;

    VECTOR_EACH (role, &crew->roles)
        sum += excess(role->needed, role->placed);
    return sum;
}

size_t crew_shortfall(const struct crew *crew)
{
    size_t of_roles = roles_shortfall(crew);

    return MAX(of_roles, excess(crew->needed, crew->placed));
}

bool crew_wants(const struct crew *crew, const struct member *member)
{
    const struct role_progress *role = &crew->roles.items[role_of(crew, member)];

    return role->placed < role->needed ||
           excess(crew->needed, crew->placed) > roles_shortfall(crew);
}

void crew_count(struct crew *crew, const struct member *member, bool placed)
{
    size_t change = placed ? 1 : (size_t)-1;

    crew->roles.items[role_of(crew, member)].placed += change;
    crew->placed += change;
}

void crew_recount(struct crew *crew)
{
    crew->placed = 0;
    VECTOR_EACH (role, &crew->roles)
        role->placed = 0;
    VECTOR_EACH (member, &crew->members) {
        if (member_is_placed(member))
            crew_count(crew, member, true);
    }
}

/* Those that need a neighbour go last; of the rest, those of which fewest fit, then the largest. */
static int compare_kinds(const void *first, const void *second)
{
    const struct member_kind *a = *(const struct member_kind *const *)first;
    const struct member_kind *b = *(const struct member_kind *const *)second;
    const struct shape *shape_a = a->example->pod->shape;
    const struct shape *shape_b = b->example->pod->shape;
    int order = COMPARE(shape_a->affinity.count > 0, shape_b->affinity.count > 0);

    if (!order)
        order = COMPARE(a->capacity, b->capacity);
    if (!order)
        order = COMPARE(shape_b->request.count, shape_a->request.count);
    if (!order)
        order = COMPARE(shape_b->scored_placed.cpu, shape_a->scored_placed.cpu);
    if (!order)
        order = COMPARE(shape_b->scored_placed.memory, shape_a->scored_placed.memory);
    return order ? order : COMPARE(a, b);
}

static int compare_members(const void *first, const void *second)
{
    const struct member *a = first;
    const struct member *b = second;

    if (a->spare != b->spare)
        return a->spare ? 1 : -1;
    if (a->rank != b->rank && !a->spare)
        return COMPARE(a->rank, b->rank);
    return COMPARE(a->seniority, b->seniority);
}

void crew_sort(struct crew *crew)
{
    VECTOR(struct member_kind *) ranked = {0};

    if (crew->kinds.count < 2)
        return;
    VECTOR_EACH (kind, &crew->kinds)
        vector_push(&ranked, kind);
    vector_sort(&ranked, compare_kinds);
    for (size_t i = 0; i < ranked.count; i++)
        ranked.items[i]->rank = i;
    vector_free(&ranked);
    VECTOR_EACH (member, &crew->members)
        member->rank = crew->kinds.items[member->kind].rank;
    vector_sort(&crew->members, compare_members);
}
