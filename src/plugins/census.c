#include "plugins/census.h"

#include "model/namespace.h"
#include "plugins/label_index.h"

/* Selectors that no placed pod holds are kept for reuse, up to this many. */
enum {
    MOST_IDLE_MATCHERS = 512
};

/* The placed pods that have one identity. */
struct cohort {
    const struct identity *identity;
    struct postings postings;
    struct counts living;
    struct counts terminating;
    VECTOR(struct matcher *) matchers; /* those that it matches */
};

/* Some terms, the pods that match them all, and the pods that hold them. */
struct matcher {
    struct arena arena;
    const char *key;
    size_t key_length;
    struct pod_terms terms;
    bool with_terminating;
    struct postings postings;
    struct counts matching;
    VECTOR(struct stance) stances;
    struct link link; /* in `held` if it has stances, else in `idle` */
};

struct census {
    const struct cluster *cluster;
    const struct catalog *catalog;
    bool counting; /* whether there are cohorts */
    uint64_t namespace_version;
    struct label_index index;
    struct map cohorts;
    struct map matchers;
    struct list held;
    struct list idle; /* least recently used first */
    struct text key;
};

/* Matching */

static bool selects_namespace(const struct census *census, const struct selector *selector,
                              atom name)
{
    if (!selector->present || !selector->requirements.count)
        return selector->present;

    const struct namespace_object *known =
        catalog_get(census->catalog, OBJECT_NAMESPACE, NULL, name);
    /* Manifests often leave their namespaces out. */
    struct label name_label = {atom_find(NAMESPACE_NAME_LABEL), name};

    return selector_matches(selector, known ? &known->labels : &(struct labels){&name_label, 1});
}

bool census_term_matches(const struct census *census, const struct pod_term *term,
                         const struct identity *identity)
{
    return selector_matches(&term->selector, &identity->labels) &&
           (atoms_contain(&term->namespaces, identity->namespace) ||
            selects_namespace(census, &term->namespace_selector, identity->namespace));
}

static bool matches(const struct census *census, const struct matcher *matcher,
                    const struct identity *identity)
{
    VECTOR_EACH (term, &matcher->terms) {
        if (!census_term_matches(census, term, identity))
            return false;
    }
    return true;
}

/* Matchers */

static void count_cohorts(struct census *census, struct matcher *matcher)
{
    VECTOR_EACH (posting, &matcher->postings) {
        LIST_EACH (subject, &posting->bucket->subjects, struct posting, link) {
            struct cohort *cohort = subject->owner;

            if (!matches(census, matcher, cohort->identity))
                continue;
            vector_push(&cohort->matchers, matcher);
            counts_add_all(&matcher->matching, &cohort->living);
            if (matcher->with_terminating)
                counts_add_all(&matcher->matching, &cohort->terminating);
        }
    }
}

static void forget_cohorts(struct matcher *matcher)
{
    VECTOR_EACH (posting, &matcher->postings) {
        LIST_EACH (subject, &posting->bucket->subjects, struct posting, link)
            vector_remove_value(&((struct cohort *)subject->owner)->matchers, matcher);
    }
    counts_free(&matcher->matching);
}

static void destroy_idle_matcher(struct census *census, struct matcher *matcher)
{
    forget_cohorts(matcher);
    label_index_withdraw_selector(&census->index, &matcher->postings);
    map_remove_bytes(&census->matchers, matcher->key, matcher->key_length);
    list_remove(&census->idle, &matcher->link);
    vector_free(&matcher->stances);
    arena_free(&matcher->arena);
    free(matcher);
}

static struct matcher *create_matcher(struct census *census, const struct pod_term *terms,
                                      size_t count, bool with_terminating)
{
    struct matcher *matcher = xcalloc(1, sizeof(*matcher));
    struct arena *arena = &matcher->arena;

    matcher->key = arena_copy_bytes(arena, census->key.bytes, census->key.length);
    matcher->key_length = census->key.length;
    matcher->with_terminating = with_terminating;
    arena_slice(arena, &matcher->terms, count);
    for (size_t i = 0; i < count; i++) {
        matcher->terms.items[i] = (struct pod_term){
            .selector = selector_copy(arena, &terms[i].selector),
            .namespaces = atoms_copy(arena, &terms[i].namespaces),
            .namespace_selector = selector_copy(arena, &terms[i].namespace_selector),
        };
    }
    map_put_bytes(&census->matchers, matcher->key, matcher->key_length, matcher);
    list_append(&census->idle, &matcher->link);
    label_index_post_selector(&census->index, &matcher->terms.items[0].selector, matcher,
                              &matcher->postings);
    count_cohorts(census, matcher);
    return matcher;
}

static struct matcher *get_matcher(struct census *census, const struct pod_term *terms,
                                   size_t count, bool with_terminating)
{
    struct text *key = &census->key;

    text_truncate(key, 0);
    key_add_number(key, with_terminating);
    for (size_t i = 0; i < count; i++) {
        key_add_selector(key, &terms[i].selector);
        key_add_atoms(key, &terms[i].namespaces);
        key_add_selector(key, &terms[i].namespace_selector);
    }

    struct matcher *matcher = map_get_bytes(&census->matchers, key->bytes, key->length);

    return matcher ? matcher : create_matcher(census, terms, count, with_terminating);
}

/* Stances */

static size_t find_stance(const struct matcher *matcher, const struct stance *wanted)
{
    size_t index = 0;

    for (; index < matcher->stances.count; index++) {
        const struct stance *stance = &matcher->stances.items[index];

        if (stance->kind == wanted->kind && stance->topology_key == wanted->topology_key &&
            stance->weight == wanted->weight)
            break;
    }
    return index;
}

static struct list *list_of(struct census *census, const struct matcher *matcher)
{
    return matcher->stances.count ? &census->held : &census->idle;
}

static void count_holder(struct census *census, const struct pod_term *term, struct stance stance,
                         struct node_count change)
{
    struct matcher *matcher = get_matcher(census, term, 1, true);
    size_t index = find_stance(matcher, &stance);

    list_remove(list_of(census, matcher), &matcher->link);
    if (index == matcher->stances.count) {
        atom_retain(stance.topology_key);
        vector_push(&matcher->stances, stance);
    }

    struct counts *holders = &matcher->stances.items[index].holders;

    counts_add(holders, change.node, change.count);
    if (!holders->list.count) {
        counts_free(holders);
        atom_release(stance.topology_key);
        vector_swap_remove(&matcher->stances, index);
    }
    list_append(list_of(census, matcher), &matcher->link);
}

static void count_terms(struct census *census, const struct shape *shape, struct node_count change)
{
    const struct {
        const struct pod_terms *terms;
        enum stance_kind kind;
        int32_t sign;
    } lists[] = {
        {&shape->affinity, STANCE_REQUIRES, 0},
        {&shape->anti_affinity, STANCE_FORBIDS, 0},
        {&shape->preferred_affinity, STANCE_PREFERS, 1},
        {&shape->preferred_anti_affinity, STANCE_PREFERS, -1},
    };

    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        VECTOR_EACH (term, lists[i].terms) {
            struct stance stance = {lists[i].kind, term->topology_key,
                                    .weight = lists[i].sign * term->weight};

            count_holder(census, term, stance, change);
        }
    }
}

/* Cohorts */

static struct cohort *get_cohort(struct census *census, const struct identity *identity)
{
    struct cohort *cohort = map_get(&census->cohorts, identity);

    if (cohort)
        return cohort;
    cohort = xcalloc(1, sizeof(*cohort));
    cohort->identity = identity;
    map_put(&census->cohorts, identity, cohort);
    label_index_post_subject(&census->index, &identity->labels, cohort, &cohort->postings);
    VECTOR_EACH (posting, &cohort->postings) {
        LIST_EACH (selector, &posting->bucket->selectors, struct posting, link) {
            if (matches(census, selector->owner, identity))
                vector_push(&cohort->matchers, selector->owner);
        }
    }
    return cohort;
}

static void drop_cohort_if_empty(struct census *census, struct cohort *cohort)
{
    if (cohort->living.list.count || cohort->terminating.list.count)
        return;
    label_index_withdraw_subject(&census->index, &cohort->postings);
    map_remove(&census->cohorts, cohort->identity);
    counts_free(&cohort->living);
    counts_free(&cohort->terminating);
    vector_free(&cohort->matchers);
    free(cohort);
}

static void count_pod(struct census *census, const struct pod *pod, struct node_count change)
{
    struct cohort *cohort = get_cohort(census, pod->identity);

    counts_add(pod->terminating ? &cohort->terminating : &cohort->living, change.node,
               change.count);
    VECTOR_EACH (matcher, &cohort->matchers) {
        if (!pod->terminating || (*matcher)->with_terminating)
            counts_add(&(*matcher)->matching, change.node, change.count);
    }
    drop_cohort_if_empty(census, cohort);
}

/* Following the ledger */

static void note_change(struct census *census, const struct allocation *allocation, int count)
{
    struct node_count change = {allocation_node(allocation), count};

    count_terms(census, allocation->pod->shape, change);
    if (census->counting)
        count_pod(census, allocation->pod, change);
    while (census->idle.count > MOST_IDLE_MATCHERS)
        destroy_idle_matcher(census, LIST_FIRST_ITEM(&census->idle, struct matcher, link));
}

static void allocation_added(void *census, const struct allocation *allocation)
{
    note_change(census, allocation, 1);
}

static void allocation_removed(void *census, const struct allocation *allocation)
{
    note_change(census, allocation, -1);
}

static void recount_namespace_selectors(struct census *census, const struct list *matchers)
{
    LIST_EACH (matcher, matchers, struct matcher, link) {
        bool reads_namespaces = false;

        VECTOR_EACH (term, &matcher->terms)
            reads_namespaces = reads_namespaces || term->namespace_selector.requirements.count;
        if (reads_namespaces) {
            forget_cohorts(matcher);
            count_cohorts(census, matcher);
        }
    }
}

static void catch_up(struct census *census)
{
    if (census->namespace_version != census->catalog->versions[OBJECT_NAMESPACE]) {
        census->namespace_version = census->catalog->versions[OBJECT_NAMESPACE];
        recount_namespace_selectors(census, &census->held);
        recount_namespace_selectors(census, &census->idle);
    }
    if (census->counting)
        return;
    census->counting = true;
    BITMAP_EACH (node, &census->cluster->present) {
        LIST_EACH (allocation, &census->cluster->sites[node]->allocations, struct allocation,
                   on_site)
            count_pod(census, allocation->pod, (struct node_count){node, 1});
    }
}

/* The interface */

struct census *census_create(struct cluster *cluster, const struct catalog *catalog)
{
    struct census *census = xcalloc(1, sizeof(*census));
    struct observer observer = {allocation_added, allocation_removed, .context = census};

    census->cluster = cluster;
    census->catalog = catalog;
    vector_push(&cluster->observers, observer);
    return census;
}

void census_trim(struct census *census)
{
    LIST_EACH (matcher, &census->idle, struct matcher, link) {
        if (!matcher->matching.list.count)
            destroy_idle_matcher(census, matcher);
    }
}

void census_destroy(struct census *census)
{
    census_trim(census);
    text_free(&census->key);
    free(census);
}

const struct counts *census_count(struct census *census, const struct pod_term *terms, size_t count,
                                  bool with_terminating)
{
    catch_up(census);

    struct matcher *matcher = get_matcher(census, terms, count, with_terminating);

    list_remove(list_of(census, matcher), &matcher->link);
    list_append(list_of(census, matcher), &matcher->link);
    return &matcher->matching;
}

void census_stances_on(struct census *census, const struct identity *identity, struct stances *out)
{
    out->count = 0;
    if (!census->held.count)
        return;
    catch_up(census);

    struct cohort *cohort = get_cohort(census, identity);

    VECTOR_EACH (matcher, &cohort->matchers) {
        VECTOR_EACH (stance, &(*matcher)->stances)
            vector_push(out, stance);
    }
    drop_cohort_if_empty(census, cohort);
}
