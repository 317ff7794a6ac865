/* stock.h - the volumes that are free, and the room for new ones, as each node sees them.
 *
 * Both are filed by class and by a label that their nodes must have, so that a node's question
 * costs the same however many volumes other nodes have. The stock follows the catalog, which owns
 * all that it returns; it must not move, and is freed once the catalog is empty.
 */
#pragma once

#include "ledger/catalog.h"
#include "model/node.h"
#include "model/volume.h"
#include "plugins/shelves.h"

struct stock {
    const struct catalog *catalog;
    struct shelves free_volumes; /* smallest first */
    struct shelves kept_volumes; /* by the claim that they are kept for */
    struct shelves capacities;
    VECTOR(atom) label_keys; /* under which anything has been filed */
    struct map set_aside;    /* names of volumes */
};

/* One claim's search of many nodes. It is valid while the stock is unchanged. */
struct volume_search {
    const struct claim *claim;
    struct map starts; /* on each long shelf, the first volume that suits the claim */
};

struct volume_list {
    const struct volume **items;
    size_t count;
    size_t capacity;
};

void stock_init(struct stock *stock, struct catalog *catalog);
void stock_free(struct stock *stock);

/* Hides a free volume from searches, or shows it again. The name is borrowed meanwhile. */
void stock_set_aside(struct stock *stock, atom volume_name, bool aside);

/* The volume that already names the claim and could serve it, or NULL. */
const struct volume *stock_find_kept(const struct stock *stock, const struct claim *claim);
/* The smallest free volume that suits the claim and the node, and is not excluded; or NULL. */
const struct volume *stock_find_free(const struct stock *stock, struct volume_search *search,
                                     const struct node *node, const struct volume_list *excluded);
/* Whether a driver reports room for the claim's volume within reach of the node. */
bool stock_has_capacity(const struct stock *stock, const struct claim *claim,
                        const struct node *node);

static inline bool node_is_selected(const struct node *node, const struct node_selector *selector)
{
    return node_selector_matches(selector, node->object.name, &node->labels);
}
