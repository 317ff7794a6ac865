#include "support/reference_neighbours.h"

#include <math.h>

#include "model/namespace.h"
#include "model/pod_set.h"

static atom value_on(const struct seat *seat, atom key)
{
    return labels_get(&seat->node->labels, key);
}

static bool share_domain(const struct seat *a, const struct seat *b, atom key)
{
    return value_on(a, key) && value_on(a, key) == value_on(b, key);
}

/* Affinity */

static bool term_matches(const struct trial *trial, const struct pod_term *term,
                         const struct pod *pod)
{
    struct label name = {atom_find(NAMESPACE_NAME_LABEL), pod->object.namespace};
    struct labels labels = {&name, 1};

    if (!selector_matches(&term->selector, &pod->identity->labels))
        return false;
    VECTOR_EACH (other, &trial->snapshot->others) {
        if ((*other)->kind == OBJECT_NAMESPACE && strcmp((*other)->name, name.value) == 0)
            labels = ((const struct namespace_object *)*other)->labels;
    }
    return atoms_contain(&term->namespaces, name.value) ||
           selector_matches(&term->namespace_selector, &labels);
}

static bool matches_all(const struct trial *trial, const struct pod_terms *terms,
                        const struct pod *pod)
{
    VECTOR_EACH (term, terms) {
        if (!term_matches(trial, term, pod))
            return false;
    }
    return true;
}

static void filter_by_affinity(const struct trial *trial)
{
    const struct pod_terms *terms = &trial->pod->shape->affinity;
    VECTOR(const struct seat *) hosts = {0}; /* of pods that match, where they have a domain */

    VECTOR_EACH (seat, &trial->seats) {
        VECTOR_EACH (term, terms) {
            VECTOR_EACH (pod, &seat->pods) {
                if (value_on(seat, term->topology_key) && matches_all(trial, terms, *pod))
                    vector_push(&hosts, seat);
            }
        }
    }

    bool is_first = !hosts.count && matches_all(trial, terms, trial->pod);

    VECTOR_EACH (seat, &trial->seats) {
        VECTOR_EACH (term, terms) {
            bool met = is_first && value_on(seat, term->topology_key);

            VECTOR_EACH (host, &hosts)
                met = met || share_domain(seat, *host, term->topology_key);
            seat->feasible = seat->feasible && met;
        }
    }
    vector_free(&hosts);
}

/* Closes the host's domain for each of the terms that the subject matches. */
static void repel(const struct trial *trial, const struct seat *host, const struct pod_terms *terms,
                  const struct pod *subject)
{
    VECTOR_EACH (term, terms) {
        if (!term_matches(trial, term, subject))
            continue;
        VECTOR_EACH (seat, &trial->seats)
            seat->feasible = seat->feasible && !share_domain(seat, host, term->topology_key);
    }
}

/* Adds to the host's domain for each of the holder's preferences that the subject meets, and
 * required_weight for each such requirement. */
static void attract(const struct trial *trial, const struct seat *host, const struct shape *holder,
                    const struct pod *subject, int64_t required_weight, int64_t *sums)
{
    const struct pod_terms *lists[] = {&holder->preferred_anti_affinity, &holder->affinity,
                                       &holder->preferred_affinity};

    for (size_t list = 0; list < ARRAY_LEN(lists); list++) {
        VECTOR_EACH (term, lists[list]) {
            int64_t weights[] = {-term->weight, required_weight, term->weight};

            if (!term_matches(trial, term, subject))
                continue;
            for (size_t i = 0; i < trial->seats.count; i++)
                sums[i] +=
                    weights[list] * share_domain(&trial->seats.items[i], host, term->topology_key);
        }
    }
}

void reference_add_affinity_scores(const struct trial *trial, int64_t weight, int64_t *totals)
{
    int64_t *sums = xcalloc(trial->seats.count, sizeof(int64_t));
    int64_t lowest = INT64_MAX;
    int64_t highest = INT64_MIN;

    VECTOR_EACH (host, &trial->seats) {
        VECTOR_EACH (other, &host->pods) {
            attract(trial, host, trial->pod->shape, *other, 0, sums);
            attract(trial, host, (*other)->shape, trial->pod,
                    trial->snapshot->profile->hard_affinity_weight, sums);
        }
    }
    for (size_t i = 0; i < trial->seats.count; i++) {
        if (trial->seats.items[i].feasible) {
            lowest = MIN(lowest, sums[i]);
            highest = MAX(highest, sums[i]);
        }
    }
    for (size_t i = 0; highest > lowest && i < trial->seats.count; i++) {
        double share = (double)(sums[i] - lowest) / (double)(highest - lowest);

        if (trial->seats.items[i].feasible)
            totals[i] += weight * (int64_t)(100 * share);
    }
    free(sums);
}

/* Spread */

/* The pod's hard constraints or its soft ones, in an arena of their own. */
struct rules {
    struct arena arena;
    struct spread_constraints list;
    bool lenient;
};

static bool selects_by_default(const struct object *object, const struct pod *pod)
{
    if (object->namespace != pod->object.namespace)
        return false;
    if (object->kind == OBJECT_SERVICE)
        return selector_matches(&((const struct pod_set *)object)->selector,
                                &pod->identity->labels);
    return object->kind == OBJECT_REPLICA_SET && string_equal(pod->owner.kind, "ReplicaSet") &&
           string_equal(pod->owner.name, object->name);
}

static struct selector default_selector(const struct trial *trial, struct arena *arena)
{
    struct selector all = {0};

    VECTOR_EACH (other, &trial->snapshot->others) {
        if (!selects_by_default(*other, trial->pod))
            continue;
        VECTOR_EACH (requirement, &((const struct pod_set *)*other)->selector.requirements) {
            struct selector earlier = all;

            arena_slice(arena, &all.requirements, earlier.requirements.count + 1);
            for (size_t i = 0; i < earlier.requirements.count; i++)
                all.requirements.items[i] = earlier.requirements.items[i];
            all.requirements.items[earlier.requirements.count] = *requirement;
            all.present = true;
        }
    }
    return all;
}

static struct rules find_rules(const struct trial *trial, bool hard)
{
    const struct spread_constraints *own = &trial->pod->shape->spread;
    const struct spread_constraints *all =
        own->count ? own : &trial->snapshot->profile->default_spread;
    struct rules rules = {.lenient = !own->count};

    rules.list.items = arena_alloc(&rules.arena, all->count, sizeof(*all->items));
    VECTOR_EACH (given, all) {
        struct spread_constraint constraint = *given;

        if (!own->count)
            constraint.selector = default_selector(trial, &rules.arena);
        if (constraint.hard == hard && (own->count || constraint.selector.present))
            rules.list.items[rules.list.count++] = constraint;
    }
    return rules;
}

static bool has_keys(const struct seat *seat, const struct rules *rules)
{
    VECTOR_EACH (constraint, &rules->list) {
        if (!rules->lenient && !value_on(seat, constraint->topology_key))
            return false;
    }
    return true;
}

static bool is_counted(const struct trial *trial, const struct seat *seat,
                       const struct rules *rules, const struct spread_constraint *constraint)
{
    const struct node_rules *wishes = trial->pod->shape->rules;

    return has_keys(seat, rules) &&
           (!constraint->honour_node_affinity || node_rules_select(wishes, seat->node)) &&
           (!constraint->honour_taints || node_rules_tolerate_node(wishes, seat->node));
}

static int64_t pods_on(const struct trial *trial, const struct seat *seat,
                       const struct selector *selector)
{
    int64_t count = 0;

    VECTOR_EACH (pod, &seat->pods) {
        count += !(*pod)->terminating && (*pod)->object.namespace == trial->pod->object.namespace &&
                 selector->requirements.count &&
                 selector_matches(selector, &(*pod)->identity->labels);
    }
    return count;
}

/* For each seat, the counted pods in its domain. The array lives in the rules' arena. */
static int64_t *pods_near(const struct trial *trial, struct rules *rules,
                          const struct spread_constraint *constraint)
{
    int64_t *near = arena_alloc(&rules->arena, trial->seats.count, sizeof(int64_t));

    VECTOR_EACH (host, &trial->seats) {
        int64_t pods = pods_on(trial, host, &constraint->selector);

        if (!pods || !is_counted(trial, host, rules, constraint))
            continue;
        for (size_t i = 0; i < trial->seats.count; i++)
            near[i] += pods * share_domain(&trial->seats.items[i], host, constraint->topology_key);
    }
    return near;
}

/* Nodes without the key make one domain. */
static void note_domain(struct map *domains, const struct seat *seat, atom key)
{
    atom value = value_on(seat, key);

    map_put_string(domains, value ? value : "", domains);
}

static void filter_by_spread(const struct trial *trial, struct rules *rules,
                             const struct spread_constraint *constraint)
{
    const int64_t *near = pods_near(trial, rules, constraint);
    int64_t itself = selector_matches(&constraint->selector, &trial->pod->identity->labels);
    int64_t fewest = INT32_MAX;
    struct map domains = {0};

    for (size_t i = 0; i < trial->seats.count; i++) {
        if (is_counted(trial, &trial->seats.items[i], rules, constraint)) {
            note_domain(&domains, &trial->seats.items[i], constraint->topology_key);
            fewest = MIN(fewest, near[i]);
        }
    }
    if (domains.count < (size_t)constraint->min_domains)
        fewest = 0;
    for (size_t i = 0; i < trial->seats.count; i++) {
        if (!has_keys(&trial->seats.items[i], rules) ||
            near[i] + itself - fewest > constraint->max_skew)
            trial->seats.items[i].feasible = false;
    }
    map_free(&domains);
}

void reference_filter_by_neighbours(const struct trial *trial)
{
    struct rules rules = find_rules(trial, true);

    VECTOR_EACH (constraint, &rules.list)
        filter_by_spread(trial, &rules, constraint);
    arena_free(&rules.arena);
    filter_by_affinity(trial);
    VECTOR_EACH (host, &trial->seats) {
        VECTOR_EACH (other, &host->pods) {
            repel(trial, host, &trial->pod->shape->anti_affinity, *other);
            repel(trial, host, &(*other)->shape->anti_affinity, trial->pod);
        }
    }
}

static bool is_scored(const struct seat *seat, const struct rules *rules)
{
    return seat->feasible && has_keys(seat, rules);
}

static void add_penalties(const struct trial *trial, struct rules *rules,
                          const struct spread_constraint *constraint, double *penalties)
{
    bool by_host = strcmp(constraint->topology_key, HOSTNAME_LABEL) == 0;
    const int64_t *near = pods_near(trial, rules, constraint);
    struct map domains = {0};
    size_t hosts = 0;

    VECTOR_EACH (seat, &trial->seats) {
        if (is_scored(seat, rules)) {
            note_domain(&domains, seat, constraint->topology_key);
            hosts++;
        }
    }

    double weight = log((double)(by_host ? hosts : domains.count) + 2);

    for (size_t i = 0; i < trial->seats.count; i++) {
        const struct seat *seat = &trial->seats.items[i];
        int64_t pods = by_host ? pods_on(trial, seat, &constraint->selector) : near[i];

        if (value_on(seat, constraint->topology_key))
            penalties[i] += (double)pods * weight + (constraint->max_skew - 1);
    }
    map_free(&domains);
}

void reference_add_spread_scores(const struct trial *trial, int64_t weight, int64_t *totals)
{
    struct rules rules = find_rules(trial, false);
    double *penalties = arena_alloc(&rules.arena, trial->seats.count, sizeof(double));
    int64_t lowest = INT64_MAX;
    int64_t highest = 0;

    VECTOR_EACH (constraint, &rules.list)
        add_penalties(trial, &rules, constraint, penalties);
    for (size_t i = 0; i < trial->seats.count; i++) {
        if (is_scored(&trial->seats.items[i], &rules)) {
            lowest = MIN(lowest, llround(penalties[i]));
            highest = MAX(highest, llround(penalties[i]));
        }
    }
    for (size_t i = 0; rules.list.count && i < trial->seats.count; i++) {
        if (is_scored(&trial->seats.items[i], &rules))
            totals[i] +=
                weight *
                (highest ? 100 * (highest + lowest - llround(penalties[i])) / highest : 100);
    }
    arena_free(&rules.arena);
}
