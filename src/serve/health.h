/* health.h - /healthz and /readyz. */
#pragma once

#include "serve/routes.h"

extern const struct route health_routes[];
