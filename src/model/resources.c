#include "model/resources.h"

#include "base/text.h"

atom RESOURCE_CPU;
atom RESOURCE_MEMORY;
atom RESOURCE_PODS;
atom RESOURCE_EPHEMERAL_STORAGE;

__attribute__((constructor)) static void intern_resource_names(void)
{
    RESOURCE_CPU = atom_intern("cpu");
    RESOURCE_MEMORY = atom_intern("memory");
    RESOURCE_PODS = atom_intern("pods");
    RESOURCE_EPHEMERAL_STORAGE = atom_intern("ephemeral-storage");
}

const struct amount *resources_find(const struct resources *resources, atom name)
{
    VECTOR_EACH (amount, resources) {
        if (amount->name == name)
            return amount;
    }
    return NULL;
}

int64_t resources_get(const struct resources *resources, atom name)
{
    const struct amount *amount = resources_find(resources, name);

    return amount ? amount->value : 0;
}

void resources_set(struct resources *resources, struct arena *arena, const char *name,
                   int64_t value)
{
    struct resources old = *resources;

    VECTOR_EACH (amount, resources) {
        if (strcmp(amount->name, name) == 0) {
            amount->value = value;
            return;
        }
    }
    arena_slice(arena, resources, old.count + 1);
    for (size_t i = 0; i < old.count; i++)
        resources->items[i] = old.items[i];
    resources->items[old.count] = (struct amount){arena_atom(arena, name), value};
    resources_sort(resources);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct amount *)a)->name, ((const struct amount *)b)->name);
}

struct resources resources_copy(struct arena *arena, const struct resources *resources)
{
    struct resources copy;

    arena_slice(arena, &copy, resources->count);
    for (size_t i = 0; i < copy.count; i++)
        copy.items[i] = (struct amount){arena_retain(arena, resources->items[i].name),
                                        resources->items[i].value};
    return copy;
}

void resources_sort(struct resources *resources)
{
    vector_sort(resources, compare_names);
}

bool resources_equal(const struct resources *a, const struct resources *b)
{
    return a->count == b->count &&
           (!a->count || memcmp(a->items, b->items, a->count * sizeof(*a->items)) == 0);
}

bool resource_is_extended(const char *name)
{
    return strchr(name, '/') && !strstr(name, "kubernetes.io/");
}

bool resource_is_gpu(const char *name)
{
    return string_ends_with(name, "/gpu");
}

bool resources_include_gpus(const struct resources *resources)
{
    VECTOR_EACH (amount, resources) {
        if (amount->name != RESOURCE_CPU && amount->name != RESOURCE_MEMORY &&
            amount->name != RESOURCE_PODS && resource_is_gpu(amount->name))
            return true;
    }
    return false;
}

bool resource_is_of_nodes(const char *name)
{
    return !string_starts_with(name, "limits.") && !string_starts_with(name, "requests.") &&
           !string_starts_with(name, "count/");
}
