/* explain.h - why one pod, gang or job waits. */
#pragma once

#include "serve/routes.h"

extern const struct route explain_routes[];
