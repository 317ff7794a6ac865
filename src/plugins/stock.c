#include "plugins/stock.h"

#include "base/text.h"

enum {
    LONG_SHELF = 16
};

/* Filing */

/* The requirement that is likely to leave the fewest nodes, or NULL if none names its values. */
static const struct requirement *narrowest(const struct selector *selector)
{
    const struct requirement *found = NULL;

    VECTOR_EACH (requirement, &selector->requirements) {
        if (requirement->test == SELECT_IN &&
            (!found || string_equal(requirement->key, HOSTNAME_LABEL)))
            found = requirement;
    }
    return found;
}

static void note_label_key(struct stock *stock, atom key)
{
    if (!atoms_contain(&(struct atoms){stock->label_keys.items, stock->label_keys.count}, key))
        vector_push(&stock->label_keys, atom_retain(key));
}

struct filing {
    struct shelves *shelves;
    atom class_name;
    const void *item;
    bool present;
};

static void file_under(struct stock *stock, struct filing filing, const struct selector *nodes)
{
    const struct requirement *requirement = narrowest(nodes);
    struct shelf_key key = {.first = filing.class_name};

    if (!requirement) {
        shelves_put(filing.shelves, key, filing.item, filing.present);
        return;
    }
    key.second = requirement->key;
    note_label_key(stock, requirement->key);
    VECTOR_EACH (value, &requirement->values) {
        key.third = *value;
        shelves_put(filing.shelves, key, filing.item, filing.present);
    }
}

static void file_if_free(struct stock *stock, const struct volume *volume, bool present)
{
    struct filing filing = {&stock->free_volumes, volume->traits.class_name, volume, present};

    if (volume->claim.name || !volume->available)
        return;
    if (!volume->affinity.present)
        file_under(stock, filing, &(struct selector){0});
    VECTOR_EACH (term, &volume->affinity.terms)
        file_under(stock, filing, &term->labels);
}

static void file_object(struct stock *stock, const struct object *object, bool present)
{
    if (object->kind == OBJECT_STORAGE_CAPACITY) {
        const struct storage_capacity *capacity = (const struct storage_capacity *)object;

        file_under(stock,
                   (struct filing){&stock->capacities, capacity->class_name, capacity, present},
                   &capacity->nodes);
    } else if (object->kind == OBJECT_VOLUME) {
        const struct volume *volume = (const struct volume *)object;
        struct shelf_key key = {volume->claim.namespace, volume->claim.name, NULL};

        if (volume->claim.name)
            shelves_put(&stock->kept_volumes, key, volume, present);
        else if (!map_get_string(&stock->set_aside, object->name))
            file_if_free(stock, volume, present);
    }
}

static void object_changed(void *context, const struct object *before, const struct object *after)
{
    if (before)
        file_object(context, before, false);
    if (after)
        file_object(context, after, true);
}

static int compare_volumes(const void *a, const void *b)
{
    return volume_compare(a, b);
}

void stock_init(struct stock *stock, struct catalog *catalog)
{
    *stock = (struct stock){
        .catalog = catalog,
        .free_volumes.compare = compare_volumes,
        .kept_volumes.compare = compare_volumes,
    };
    vector_push(&catalog->observers, (struct catalog_observer){object_changed, stock});
}

void stock_free(struct stock *stock)
{
    VECTOR_EACH (key, &stock->label_keys)
        atom_release(*key);
    vector_free(&stock->label_keys);
}

void stock_set_aside(struct stock *stock, atom volume_name, bool aside)
{
    const struct volume *volume = catalog_get(stock->catalog, OBJECT_VOLUME, NULL, volume_name);

    if (aside)
        map_put_string(&stock->set_aside, volume_name, stock);
    else if (!map_remove_string(&stock->set_aside, volume_name))
        return;
    if (volume)
        file_if_free(stock, volume, !aside);
}

/* Finding */

/* A node sees one shelf for each label key, and a last one of what is filed under no label. */
static const struct shelf *shelf_in_view(const struct stock *stock, const struct shelves *shelves,
                                         const struct claim *claim, const struct node *node,
                                         size_t view)
{
    struct shelf_key key = {.first = claim->spec.traits.class_name};

    if (view < stock->label_keys.count) {
        key.second = stock->label_keys.items[view];
        key.third = labels_get(&node->labels, key.second);
    }
    return shelves_get(shelves, key);
}

const struct volume *stock_find_kept(const struct stock *stock, const struct claim *claim)
{
    struct shelf_key key = {claim->object.namespace, atom_find(claim->object.name), NULL};
    const struct shelf *shelf = shelves_get(&stock->kept_volumes, key);

    VECTOR_EACH (item, &shelf->items) {
        if (volume_is_kept_for(*item, claim) && volume_is_adequate(*item, claim))
            return *item;
    }
    return NULL;
}

/* Many nodes may see one long shelf, and need not each pass over the same unsuitable volumes. */
static size_t start_on(const struct shelf *shelf, struct volume_search *search)
{
    if (shelf->items.count < LONG_SHELF)
        return 0;

    const void **start = map_get(&search->starts, shelf);

    if (!start) {
        start = shelf->items.items;
        while (start < shelf->items.items + shelf->items.count &&
               !volume_suits(*start, search->claim))
            start++;
        map_put(&search->starts, shelf, start);
    }
    return (size_t)(start - shelf->items.items);
}

static bool is_listed(const struct volume_list *list, const struct volume *volume)
{
    VECTOR_EACH (item, list) {
        if (*item == volume)
            return true;
    }
    return false;
}

const struct volume *stock_find_free(const struct stock *stock, struct volume_search *search,
                                     const struct node *node, const struct volume_list *excluded)
{
    const struct volume *best = NULL;

    for (size_t view = 0; stock->free_volumes.by_key.count && view <= stock->label_keys.count;
         view++) {
        const struct shelf *shelf =
            shelf_in_view(stock, &stock->free_volumes, search->claim, node, view);

        for (size_t i = start_on(shelf, search); i < shelf->items.count; i++) {
            const struct volume *volume = shelf->items.items[i];

            if (!volume_suits(volume, search->claim) || is_listed(excluded, volume) ||
                !node_is_selected(node, &volume->affinity))
                continue;
            if (!best || volume_compare(volume, best) < 0)
                best = volume;
            break;
        }
    }
    return best;
}

bool stock_has_capacity(const struct stock *stock, const struct claim *claim,
                        const struct node *node)
{
    for (size_t view = 0; view <= stock->label_keys.count; view++) {
        const struct shelf *shelf = shelf_in_view(stock, &stock->capacities, claim, node, view);

        VECTOR_EACH (item, &shelf->items) {
            const struct storage_capacity *capacity = *item;

            if (capacity->largest_volume >= claim->spec.traits.size &&
                selector_matches(&capacity->nodes, &node->labels))
                return true;
        }
    }
    return false;
}
