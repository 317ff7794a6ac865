#include "support/reference.h"

#include <math.h>

#include "support/reference_neighbours.h"
#include "support/test.h"

static int64_t used_on(const struct seat *seat, atom resource)
{
    int64_t used = 0;

    VECTOR_EACH (pod, &seat->pods)
        used += resources_get(&(*pod)->shape->request, resource);
    return used;
}

static int64_t allocatable_on(const struct seat *seat, atom resource)
{
    return resources_get(&seat->node->allocatable, resource);
}

/* Filters */

static bool port_is_taken(const struct seat *seat, const struct host_port *wanted)
{
    VECTOR_EACH (pod, &seat->pods) {
        VECTOR_EACH (port, &(*pod)->shape->ports) {
            bool same_address = port->address == wanted->address;

            if (port->port == wanted->port && port->protocol == wanted->protocol &&
                (same_address || !port->address || !wanted->address))
                return true;
        }
    }
    return false;
}

static bool is_feasible(const struct seat *seat, const struct shape *shape)
{
    struct taint cordon = {atom_find("node.kubernetes.io/unschedulable"), atom_find(""),
                           TAINT_NO_SCHEDULE};

    if (seat->node->unschedulable && !node_rules_tolerate(shape->rules, &cordon))
        return false;
    if (!node_rules_tolerate_node(shape->rules, seat->node) ||
        !node_rules_select(shape->rules, seat->node))
        return false;
    VECTOR_EACH (port, &shape->ports) {
        if (port_is_taken(seat, port))
            return false;
    }
    VECTOR_EACH (amount, &shape->request) {
        if (used_on(seat, amount->name) + amount->value > allocatable_on(seat, amount->name))
            return false;
    }
    return true;
}

/* Scores */

static int64_t scored_usage(const struct seat *seat, const struct shape *incoming, atom resource)
{
    bool is_cpu = resource == RESOURCE_CPU;

    if (!is_cpu && resource != RESOURCE_MEMORY)
        return used_on(seat, resource) + resources_get(&incoming->request, resource);

    int64_t sum = is_cpu ? incoming->scored_incoming.cpu : incoming->scored_incoming.memory;

    VECTOR_EACH (pod, &seat->pods)
        sum += is_cpu ? (*pod)->shape->scored_placed.cpu : (*pod)->shape->scored_placed.memory;
    return sum;
}

static bool is_scored(const struct seat *seat, const struct shape *shape, atom resource)
{
    bool extended = strchr(resource, '/') != NULL;

    return allocatable_on(seat, resource) &&
           (!extended || resources_get(&shape->request, resource));
}

static int64_t fit_score(const struct seat *seat, const struct shape *shape,
                         const struct score_setting *setting)
{
    int64_t sum = 0;
    int64_t weights = 0;

    VECTOR_EACH (resource, &setting->resources) {
        int64_t capacity = allocatable_on(seat, resource->name);
        int64_t wanted = scored_usage(seat, shape, resource->name);

        if (!is_scored(seat, shape, resource->name))
            continue;
        wanted = MIN(wanted, capacity);
        if (setting->strategy == MOST_ALLOCATED)
            sum += wanted * 100 / capacity * resource->weight;
        else
            sum += (capacity - wanted) * 100 / capacity * resource->weight;
        weights += resource->weight;
    }
    return weights ? sum / weights : 0;
}

static int64_t balance_score(const struct seat *seat, const struct shape *shape)
{
    atom resources[] = {RESOURCE_CPU, RESOURCE_MEMORY};
    double fractions[2];
    bool asks = false;
    bool has_both = true;

    for (size_t i = 0; i < ARRAY_LEN(resources); i++) {
        int64_t request = resources_get(&shape->request, resources[i]);
        int64_t capacity = allocatable_on(seat, resources[i]);

        asks = asks || request;
        has_both = has_both && capacity;
        fractions[i] =
            fmin(1, (double)(used_on(seat, resources[i]) + request) / (double)MAX(capacity, 1));
    }
    if (!asks)
        return 0;
    return has_both ? (int64_t)((1 - fabs((fractions[0] - fractions[1]) / 2)) * 100) : 100;
}

static int64_t image_size_on(const struct node *node, atom name)
{
    VECTOR_EACH (image, &node->images) {
        if (image->name == name)
            return image->size;
    }
    return 0;
}

static int64_t image_score(const struct trial *trial, const struct seat *seat)
{
    const struct atoms *images = &trial->pod->shape->images;
    int64_t lowest = INT64_C(23) << 20;
    int64_t highest = (INT64_C(1000) << 20) * (int64_t)images->count;
    int64_t sum = 0;

    VECTOR_EACH (image, images) {
        int64_t size = image_size_on(seat->node, *image);
        size_t holders = 0;

        for (size_t i = 0; size && i < trial->seats.count; i++)
            holders += image_size_on(trial->seats.items[i].node, *image) > 0;
        sum += (int64_t)((double)size * ((double)holders / (double)trial->seats.count));
    }
    return 100 * (MIN(MAX(sum, lowest), highest) - lowest) / (highest - lowest);
}

static int64_t raw_score(const struct trial *trial, const struct seat *seat,
                         const struct score_setting *setting)
{
    const struct shape *shape = trial->pod->shape;
    int64_t score = 0;

    if (strcmp(setting->plugin, "TaintToleration") == 0) {
        VECTOR_EACH (taint, &seat->node->taints)
            score += taint->effect == TAINT_PREFER_NO_SCHEDULE &&
                     !node_rules_tolerate(shape->rules, taint);
    } else if (strcmp(setting->plugin, "NodeAffinity") == 0) {
        VECTOR_EACH (term, &shape->rules->preferred) {
            if (node_term_matches(term, seat->node->object.name, &seat->node->labels))
                score += term->weight;
        }
    } else if (strcmp(setting->plugin, "NodeResourcesFit") == 0) {
        score = fit_score(seat, shape, setting);
    } else if (strcmp(setting->plugin, "NodeResourcesBalancedAllocation") == 0) {
        score = balance_score(seat, shape);
    } else if (strcmp(setting->plugin, "ImageLocality") == 0) {
        score = image_score(trial, seat);
    } else {
        fail_msg("the reference placer has no score %s", setting->plugin);
    }
    return score;
}

static void add_scores(const struct trial *trial, const struct score_setting *setting,
                       int64_t *totals)
{
    bool reversed = strcmp(setting->plugin, "TaintToleration") == 0;
    bool scaled = reversed || strcmp(setting->plugin, "NodeAffinity") == 0;
    int64_t *scores = xcalloc(trial->seats.count, sizeof(int64_t));
    int64_t highest = 0;

    for (size_t i = 0; i < trial->seats.count; i++) {
        if (trial->seats.items[i].feasible)
            scores[i] = raw_score(trial, &trial->seats.items[i], setting);
        highest = MAX(highest, scores[i]);
    }
    for (size_t i = 0; i < trial->seats.count; i++) {
        if (scaled && highest)
            scores[i] = 100 * scores[i] / highest;
        if (trial->seats.items[i].feasible)
            totals[i] += setting->weight * (reversed ? 100 - scores[i] : scores[i]);
    }
    free(scores);
}

static void seat_pods(const struct trial *trial)
{
    struct map by_name = {0};

    for (size_t i = 0; i < trial->seats.count; i++) {
        trial->seats.items[i].node = trial->snapshot->nodes.items[i];
        map_put_string(&by_name, trial->seats.items[i].node->object.name, &trial->seats.items[i]);
    }
    VECTOR_EACH (pod, &trial->snapshot->bound) {
        struct seat *seat = map_get_string(&by_name, (*pod)->node_name);

        if (seat)
            vector_push(&seat->pods, *pod);
    }
    map_free(&by_name);
}

int reference_place(const struct snapshot *snapshot, const struct pod *pod, int64_t *totals)
{
    size_t count = snapshot->nodes.count;
    struct trial trial = {snapshot, pod, {xcalloc(count, sizeof(struct seat)), count}};
    int64_t *sums = xcalloc(count, sizeof(int64_t));
    int best = -1;

    seat_pods(&trial);
    for (size_t i = 0; i < count; i++)
        trial.seats.items[i].feasible = is_feasible(&trial.seats.items[i], pod->shape);
    reference_filter_by_neighbours(&trial);
    for (size_t i = 0; i < count; i++)
        sums[i] = trial.seats.items[i].feasible ? 0 : -1;
    VECTOR_EACH (setting, &snapshot->profile->scores) {
        if (strcmp(setting->plugin, "PodTopologySpread") == 0)
            reference_add_spread_scores(&trial, setting->weight, sums);
        else if (strcmp(setting->plugin, "InterPodAffinity") == 0)
            reference_add_affinity_scores(&trial, setting->weight, sums);
        else
            add_scores(&trial, setting, sums);
    }
    for (size_t i = 0; i < count; i++) {
        if (sums[i] >= 0 && (best < 0 || sums[i] > sums[best]))
            best = (int)i;
        if (totals)
            totals[i] = sums[i];
        vector_free(&trial.seats.items[i].pods);
    }
    free(sums);
    free(trial.seats.items);
    return best;
}
