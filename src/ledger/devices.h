/* devices.h - what is taken of one node's shared GPUs, and which of them a pod would get.
 *
 * A book belongs to a site, and only cluster.c changes it. Its `used` is the sum of the grants of
 * the site's allocations; a grant of a device that the node doesn't list counts for nothing. All
 * choices are made on a view, which is a scratch copy that borrows the node.
 */
#pragma once

#include "model/node.h"

struct device_book {
    VECTOR(struct device_use) used;             /* one for each of the node's devices */
    VECTOR(const struct device_request *) held; /* for the seats that the viewer must respect */
    bool overlooks_holds;
};

struct device_view {
    const struct device *devices;
    size_t count;
    struct device_use used[MOST_DEVICES];
};

/* What it costs to leave a device with each number of thousandths free. */
struct remnant_costs {
    double by_size[WHOLE_DEVICE + 1];
};

/* Nothing is used afterwards. The node may be NULL. */
void device_book_reset(struct device_book *book, const struct node *node);
/* `sign` is 1 or -1. The grants may be NULL. */
void device_book_charge(struct device_book *book, const struct node *node,
                        const struct device_grants *grants, int sign);
void device_book_free(struct device_book *book);
/* A reference to what the request should get, as device_view_take chooses it. If it doesn't fit,
 * the emptiest devices are overbooked. NULL if the node has none. */
const struct device_grants *device_book_grant(const struct device_book *book,
                                              const struct node *node,
                                              const struct device_request *request,
                                              const struct remnant_costs *costs);

/* Held seats take devices as pods would. While one finds none, any device may be the one that it is
 * waiting for, so the view has no devices at all. */
void device_view_init(struct device_view *view, const struct device_book *book,
                      const struct node *node);
bool device_view_fits(const struct device_view *view, const struct device_request *request);
/* Charges the request to the devices whose remnants cost least; with no costs, or at a tie, to the
 * fullest that fit. False, with nothing charged, if it doesn't fit. */
bool device_view_take(struct device_view *view, const struct device_request *request,
                      const struct remnant_costs *costs);
/* No more copies of the request than this can fit. */
size_t device_view_capacity(const struct device_view *view, const struct device_request *request);
/* The same if the node had no pods. */
size_t devices_idle_capacity(const struct node *node, const struct device_request *request);
/* In thousandths, by the scarcer of memory and compute; 0 if it takes no more pods. */
int device_view_left(const struct device_view *view, size_t index);
