#include "model/device.h"

static struct map interned_requests;
static struct map interned_grants;
static struct text key;

struct device_request *device_request_draft(void)
{
    return shared_draft(sizeof(struct device_request));
}

const struct device_request *device_request_intern(struct device_request *draft)
{
    text_truncate(&key, 0);
    key_add_atoms(&key, &draft->filter.ids);
    key_add_atoms(&key, &draft->filter.refused_ids);
    key_add_atoms(&key, &draft->filter.models);
    key_add_atoms(&key, &draft->filter.refused_models);
    text_append_bytes(&key, draft->asks.items, draft->asks.count * sizeof(struct device_ask));

    const struct shared *request = shared_intern(&interned_requests, &draft->shared, &key);

    if (request != &draft->shared)
        device_request_release(draft);
    return (const struct device_request *)request;
}

const struct device_request *device_request_retain(const struct device_request *request)
{
    if (request)
        shared_retain(&request->shared);
    return request;
}

void device_request_release(const struct device_request *request)
{
    if (request && shared_drop(&interned_requests, &request->shared))
        shared_free(&request->shared);
}

struct device_grants *device_grants_draft(void)
{
    return shared_draft(sizeof(struct device_grants));
}

const struct device_grants *device_grants_intern(struct device_grants *draft)
{
    text_truncate(&key, 0);
    key_add_number(&key, (int64_t)draft->list.count);
    VECTOR_EACH (grant, &draft->list) {
        key_add_address(&key, grant->device);
        key_add_number(&key, grant->ask);
        key_add_number(&key, grant->memory);
        key_add_number(&key, grant->compute);
    }

    const struct shared *grants = shared_intern(&interned_grants, &draft->shared, &key);

    if (grants != &draft->shared)
        device_grants_release(draft);
    return (const struct device_grants *)grants;
}

const struct device_grants *device_grants_retain(const struct device_grants *grants)
{
    if (grants)
        shared_retain(&grants->shared);
    return grants;
}

void device_grants_release(const struct device_grants *grants)
{
    if (grants && shared_drop(&interned_grants, &grants->shared))
        shared_free(&grants->shared);
}

static bool names_model(const struct atoms *texts, atom model)
{
    VECTOR_EACH (text, texts) {
        if (strcasestr(model, *text))
            return true;
    }
    return false;
}

bool device_filter_allows(const struct device_filter *filter, const struct device *device)
{
    return (!filter->ids.count || atoms_contain(&filter->ids, device->id)) &&
           (!filter->models.count || names_model(&filter->models, device->model)) &&
           !atoms_contain(&filter->refused_ids, device->id) &&
           !names_model(&filter->refused_models, device->model);
}
