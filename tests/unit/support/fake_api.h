/* fake_api.h - a scripted HTTP server on loopback, and a client of it, on one loop. */
#pragma once

#include "kube/client.h"

struct evhttp_request;

struct fake_request {
    char *target; /* path and query */
    struct evhttp_request *pending;
};

struct fake_api {
    struct loop *loop;
    struct kube_config config;
    struct kube_client *client;
    struct evhttp *server;
    VECTOR(struct fake_request) requests; /* in order of arrival */
    size_t awaited;
};

/* cmocka's set-up and tear-down; the state is a struct fake_api. */
int fake_api_setup(void **state);
int fake_api_teardown(void **state);

/* Runs the loop until request number `index`, from 0, has come, and gives its target. */
const char *fake_api_await(struct fake_api *api, size_t index);
void fake_api_run_for(struct fake_api *api, millis duration);
void fake_api_reply(struct fake_api *api, size_t index, int status, const char *body);
/* Starts a 200 answer, and leaves it open. */
void fake_api_stream(struct fake_api *api, size_t index, const char *body);

#define WITH_API(test) cmocka_unit_test_setup_teardown(test, fake_api_setup, fake_api_teardown)
