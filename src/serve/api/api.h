/* api.h - berth's own routes, under /api/v1. docs/openapi.yaml defines them. */
#pragma once

#include "serve/routes.h"

extern const struct route api_routes[];
