/* events.h - /api/v1/events: the history, in berth's own words. */
#pragma once

#include "serve/routes.h"

extern const struct route event_routes[];
