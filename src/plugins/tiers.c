/* Domains claim their members in order of tier and then name. A claim on a node or a domain takes
 * the whole group that it is in so far, unless that group is of the claimant's tier or higher. So
 * the result is a forest whatever the objects say, be it a cycle or a member listed twice. */
#include "plugins/tiers.h"

#include "base/regex.h"
#include "model/gang.h"

struct branch {
    const struct network_domain *domain;
    atom name; /* borrowed from the catalog, like the domain */
    VECTOR(struct regex *) node_patterns;
    VECTOR(struct regex *) child_patterns;
    struct branch *parent;
};

/* What is known of the node at one index. */
struct leaf {
    struct branch *parent;
    /* Patterns are slow to match and names never change, so these outlast changes to nodes. */
    atom name;
    VECTOR(const struct branch *) matched_by;
};

struct tiers {
    const struct cluster *cluster;
    const struct catalog *catalog;
    uint64_t node_epoch;
    uint64_t version;
    VECTOR(struct branch) branches;
    struct map branches_by_name;
    VECTOR(struct leaf) leaves;
    VECTOR(struct tier) list;
};

struct tiers *tiers_create(const struct cluster *cluster, const struct catalog *catalog)
{
    struct tiers *tiers = xcalloc(1, sizeof(*tiers));

    tiers->cluster = cluster;
    tiers->catalog = catalog;
    return tiers;
}

static void drop_list(struct tiers *tiers)
{
    VECTOR_EACH (tier, &tiers->list)
        topology_free(&tier->topology);
    vector_free(&tiers->list);
}

static void drop_branches(struct tiers *tiers)
{
    VECTOR_EACH (branch, &tiers->branches) {
        VECTOR_EACH (pattern, &branch->node_patterns)
            regex_free(*pattern);
        VECTOR_EACH (pattern, &branch->child_patterns)
            regex_free(*pattern);
        vector_free(&branch->node_patterns);
        vector_free(&branch->child_patterns);
    }
    VECTOR_EACH (leaf, &tiers->leaves) {
        atom_release(leaf->name);
        vector_free(&leaf->matched_by);
    }
    vector_free(&tiers->branches);
    vector_free(&tiers->leaves);
    map_free(&tiers->branches_by_name);
    tiers->branches_by_name = (struct map){0};
}

void tiers_destroy(struct tiers *tiers)
{
    drop_list(tiers);
    drop_branches(tiers);
    free(tiers);
}

static int compare_branches(const void *a, const void *b)
{
    const struct branch *left = a;
    const struct branch *right = b;
    int by_tier = COMPARE(left->domain->tier, right->domain->tier);

    return by_tier ? by_tier : strcmp(left->name, right->name);
}

static void load_branches(struct tiers *tiers)
{
    struct error unused; /* dialects report bad patterns; here they match nothing */

    LIST_EACH (entry, &tiers->catalog->entries[OBJECT_NETWORK_DOMAIN], struct catalog_entry, link) {
        struct branch branch = {.domain = (const struct network_domain *)entry->object,
                                .name = entry->key.name};

        VECTOR_EACH (pattern, &branch.domain->node_patterns)
            vector_push(&branch.node_patterns, regex_compile(*pattern, &unused));
        VECTOR_EACH (pattern, &branch.domain->child_patterns)
            vector_push(&branch.child_patterns, regex_compile(*pattern, &unused));
        vector_push(&tiers->branches, branch);
    }
    vector_sort(&tiers->branches, compare_branches);
    VECTOR_EACH (branch, &tiers->branches)
        map_put(&tiers->branches_by_name, branch->name, branch);
}

static bool any_matches(struct regex *const *patterns, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (patterns[i] && regex_search(patterns[i], name))
            return true;
    }
    return false;
}

static void reset_leaves(struct tiers *tiers)
{
    while (tiers->leaves.count < tiers->cluster->width)
        vector_push(&tiers->leaves, (struct leaf){0});
    BITMAP_EACH (node, &tiers->cluster->present) {
        struct leaf *leaf = &tiers->leaves.items[node];
        atom name = tiers->cluster->sites[node]->name;

        leaf->parent = NULL;
        if (leaf->name == name)
            continue;
        atom_assign(&leaf->name, name);
        leaf->matched_by.count = 0;
        VECTOR_EACH (branch, &tiers->branches) {
            if (any_matches(branch->node_patterns.items, branch->node_patterns.count, name))
                vector_push(&leaf->matched_by, branch);
        }
    }
}

static struct branch *root_of(struct branch *branch)
{
    while (branch->parent)
        branch = branch->parent;
    return branch;
}

static void claim_branch(struct branch *claimant, struct branch *member)
{
    struct branch *root = root_of(member);

    if (root->domain->tier < claimant->domain->tier)
        root->parent = claimant;
}

static void claim_leaf(struct branch *claimant, struct leaf *leaf)
{
    if (leaf->parent)
        claim_branch(claimant, leaf->parent);
    else
        leaf->parent = claimant;
}

static bool selects(const struct branch *branch, const struct leaf *leaf, const struct node *node)
{
    VECTOR_EACH (matched, &leaf->matched_by) {
        if (*matched == branch)
            return true;
    }
    VECTOR_EACH (selector, &branch->domain->node_selectors) {
        if (selector_matches(selector, &node->labels))
            return true;
    }
    return false;
}

static void claim_nodes(struct tiers *tiers, struct branch *branch)
{
    const struct cluster *cluster = tiers->cluster;

    VECTOR_EACH (name, &branch->domain->node_names) {
        const struct site *site = map_get_string(&cluster->sites_by_name, *name);

        if (site && site->node)
            claim_leaf(branch, &tiers->leaves.items[site->index]);
    }
    if (!branch->node_patterns.count && !branch->domain->node_selectors.count)
        return;
    BITMAP_EACH (node, &cluster->present) {
        if (selects(branch, &tiers->leaves.items[node], cluster->sites[node]->node))
            claim_leaf(branch, &tiers->leaves.items[node]);
    }
}

static void claim_children(struct tiers *tiers, struct branch *branch)
{
    VECTOR_EACH (name, &branch->domain->child_names) {
        struct branch *child = map_get(&tiers->branches_by_name, *name);

        if (child)
            claim_branch(branch, child);
    }
    if (!branch->child_patterns.count)
        return;
    for (struct branch *child = tiers->branches.items; child < branch; child++) {
        if (any_matches(branch->child_patterns.items, branch->child_patterns.count, child->name))
            claim_branch(branch, child);
    }
}

/* Records the groups as they stand. */
static void add_tier(struct tiers *tiers, struct tier tier)
{
    atom *values = xcalloc(tiers->cluster->width, sizeof(atom));

    BITMAP_EACH (node, &tiers->cluster->present) {
        struct branch *parent = tiers->leaves.items[node].parent;

        values[node] = parent ? root_of(parent)->name : NULL;
    }
    topology_build(&tier.topology, tiers->cluster, values);
    vector_push(&tiers->list, tier);
    free(values);
}

static void build(struct tiers *tiers)
{
    const struct branch *last = &tiers->branches.items[tiers->branches.count - 1];
    atom name = NULL;

    reset_leaves(tiers);
    VECTOR_EACH (branch, &tiers->branches)
        branch->parent = NULL;
    VECTOR_EACH (branch, &tiers->branches) {
        claim_children(tiers, branch);
        claim_nodes(tiers, branch);
        name = name ? name : branch->domain->tier_name;
        if (branch == last || branch[1].domain->tier != branch->domain->tier) {
            add_tier(tiers, (struct tier){.number = branch->domain->tier, .name = name});
            name = NULL;
        }
    }
}

struct tier_list tiers_get(struct tiers *tiers)
{
    uint64_t version = tiers->catalog->versions[OBJECT_NETWORK_DOMAIN];

    if (tiers->version != version) {
        drop_branches(tiers);
        load_branches(tiers);
    }
    if (tiers->version != version || tiers->node_epoch != tiers->cluster->node_epoch) {
        drop_list(tiers);
        if (tiers->branches.count)
            build(tiers);
    }
    tiers->version = version;
    tiers->node_epoch = tiers->cluster->node_epoch;
    return (struct tier_list){tiers->list.items, tiers->list.count};
}
