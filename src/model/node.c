#include "model/node.h"

int node_find_device(const struct node *node, atom id)
{
    for (size_t index = 0; index < node->devices.count; index++) {
        if (node->devices.items[index].id == id)
            return (int)index;
    }
    return -1;
}

static bool taints_equal(const struct node *a, const struct node *b)
{
    if (a->taints.count != b->taints.count)
        return false;
    for (size_t i = 0; i < a->taints.count; i++) {
        const struct taint *first = &a->taints.items[i];
        const struct taint *second = &b->taints.items[i];

        if (first->key != second->key || first->value != second->value ||
            first->effect != second->effect)
            return false;
    }
    return true;
}

static bool images_equal(const struct node *a, const struct node *b)
{
    size_t size = a->images.count * sizeof(struct image);

    return a->images.count == b->images.count &&
           (!size || memcmp(a->images.items, b->images.items, size) == 0);
}

static bool devices_equal(const struct node *a, const struct node *b)
{
    if (a->devices.count != b->devices.count)
        return false;
    for (size_t i = 0; i < a->devices.count; i++) {
        const struct device *first = &a->devices.items[i];
        const struct device *second = &b->devices.items[i];

        if (first->id != second->id || first->model != second->model ||
            first->memory != second->memory || first->slots != second->slots ||
            first->healthy != second->healthy)
            return false;
    }
    return true;
}

bool node_equal(const struct node *a, const struct node *b)
{
    return a->unschedulable == b->unschedulable && labels_equal(&a->labels, &b->labels) &&
           resources_equal(&a->allocatable, &b->allocatable) && taints_equal(a, b) &&
           images_equal(a, b) && devices_equal(a, b);
}
