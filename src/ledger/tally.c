#include "ledger/tally.h"

enum {
    USUAL_RESOURCES = 4
};

void tally_add_amount(struct tally *tally, atom name, wide_amount change)
{
    VECTOR_EACH (entry, tally) {
        if (entry->name != name)
            continue;
        entry->value += change;
        if (!entry->value) {
            atom_release(name);
            vector_swap_remove(tally, (size_t)(entry - tally->items));
        }
        return;
    }
    if (change) {
        vector_reserve(tally, USUAL_RESOURCES);
        vector_push(tally, (struct tally_entry){change, atom_retain(name)});
    }
}

void tally_add(struct tally *tally, const struct resources *resources, int64_t times)
{
    for (size_t i = 0; i < resources->count; i++) {
        const struct amount *amount = &resources->items[i];
        wide_amount change = (wide_amount)amount->value * times;

        /* Most lists name the same resources, so a tally has them in the same places. */
        if (i < tally->count && tally->items[i].name == amount->name &&
            tally->items[i].value != -change)
            tally->items[i].value += change;
        else
            tally_add_amount(tally, amount->name, change);
    }
}

void tally_add_tally(struct tally *tally, const struct tally *other, int64_t times)
{
    VECTOR_EACH (entry, other)
        tally_add_amount(tally, entry->name, entry->value * times);
}

bool tallies_equal(const struct tally *a, const struct tally *b)
{
    VECTOR_EACH (entry, a) {
        if (tally_get(b, entry->name) != entry->value)
            return false;
    }
    return a->count == b->count;
}

struct resources tally_to_resources(const struct tally *tally, struct arena *arena)
{
    struct resources resources;

    arena_slice(arena, &resources, tally->count);
    for (size_t i = 0; i < tally->count; i++)
        resources.items[i] = (struct amount){arena_retain(arena, tally->items[i].name),
                                             narrow_amount(tally->items[i].value)};
    resources_sort(&resources);
    return resources;
}

void tally_free(struct tally *tally)
{
    VECTOR_EACH (entry, tally)
        atom_release(entry->name);
    vector_free(tally);
}
