/* flaws.h - warns of each flawed object once, though every change of its status brings it again.
 * A zeroed record has warned of none. */
#pragma once

#include "base/map.h"
#include "model/object.h"

struct flaw_record {
    struct map warned;  /* by "UID: flaw" */
    struct arena arena; /* holds those keys */
};

void flaw_record_see(struct flaw_record *record, const char *kind, const struct object *object);
/* Leaves it zeroed. */
void flaw_record_free(struct flaw_record *record);
