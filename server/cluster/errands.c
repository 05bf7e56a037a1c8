#include "cluster/errands.h"

#include <stdlib.h>

#include "cluster/calls.h"
#include "cluster/custody.h"
#include "cluster/ledger.h"
#include "cluster/spread.h"
#include "host/checkpoint.h"

typedef struct errand errand;

struct errand {
    bool (*run)(errand *self, failure *why);
    cluster *node;
    receipt *done;
    char world[MAX_WORLD_NAME_BYTES + 2]; ///< so that a name that is too long stays so
    production show;
    string_list names;
};

buffer checkpoint_of(const char *name, production taken)
{
    stage bare;
    buffer bytes = {0};
    stage_init(&bare, name, taken);
    checkpoint_save(&bare, &bytes);
    stage_destroy(&bare);
    return bytes;
}

static bool take_name(cluster *node, const char *name, bool replaces, deed *held, failure *why)
{
    stream_answer answer = STREAM_DENIED;
    for (int attempt = 0; answer == STREAM_DENIED && attempt < 3; attempt++) {
        *held = deeds_get(&node->deeds, name);
        if (held->state != DEED_NONE && !replaces)
            return fail_field(why, "name", "there is already a world \"%s\"", name);
        deed_state state = held->state == DEED_LIVING ? DEED_LIVING : DEED_UNBORN;
        answer = deeds_swap(&node->deeds, name, held, state, node->self, why);
    }
    return answer == STREAM_DONE;
}

/// If it fails halfway, whoever settles the unborn deed erases what was stored.
bool found_world(cluster *node, const char *name, history past, node_id taker, bool replaces,
                 failure *why)
{
    if (!ledger_has_room(node->ledger, why))
        return false;
    deed held;
    failure unused;
    custody_hold(node, name);
    bool is_taken = take_name(node, name, replaces, &held, why);
    bool ok = is_taken && ledger_fence(node->ledger, name, held.revision, why) == STREAM_DONE &&
              ledger_write(node->ledger, (store_write){name, .added = past}, why) &&
              deeds_swap(&node->deeds, name, &held, DEED_LIVING, taker, why) == STREAM_DONE;
    if (is_taken)
        ledger_write(node->ledger, (store_write){name, .leaves = true}, &unused);
    custody_release(node, name);
    return ok;
}

static bool create(errand *self, failure *why)
{
    buffer checkpoint = checkpoint_of(self->world, self->show);
    self->show = (production){0};
    history past = {1, .checkpoint = buffer_span(&checkpoint)};
    node_id taker = spread_promise(self->node, true);
    bool ok = taker.text[0]
                  ? found_world(self->node, self->world, past, taker, false, why)
                  : fail(why, FAILURE_LIMIT, "every node has its limit of worlds, or is draining");
    spread_settle(self->node, taker);
    buffer_free(&checkpoint);
    failure unused; // the world exists, and gets a node in any case
    if (ok)
        call_adopt(self->node, taker, self->world, &unused);
    return ok;
}

static bool erase(errand *self, failure *why)
{
    return call_erase(self->node, self->world, why) || failure_within(why, "name");
}

static void fetch(void *context, size_t index)
{
    const errand *self = context;
    cluster *node = self->node;
    const char *name = span_of(self->names.items[index]).data;
    failure why;
    if (self->done->refusal || directory_has(node->worlds, name) ||
        deeds_get(&node->deeds, name).state == DEED_NONE ||
        call_hand_over(node, name, node->self, &why))
        return;
    failure_within_item(&why, "worlds", index);
    receipt_owe(self->done);
    receipt_settle(self->done, &why);
}

static bool gather(errand *self, failure *why)
{
    if (self->node->is_draining)
        return fail(why, FAILURE_UNAVAILABLE, "the node is draining, and takes no worlds");
    crew_for_each(self->node->errands, self->names.count, fetch, self);
    return true;
}

static void finish(errand *self, const failure *refusal)
{
    receipt_settle(self->done, refusal);
    production_free(&self->show);
    free(self);
}

static void run(void *context)
{
    errand *self = context;
    failure why;
    finish(self, self->run(self, &why) ? NULL : &why);
}

static void start(errand wanted, const char *name)
{
    errand *self = memcpy(allocate(sizeof *self), &wanted, sizeof wanted);
    snprintf(self->world, sizeof self->world, "%s", name);
    receipt_owe(self->done);
    if (crew_submit(self->node->errands, run, self))
        return;
    failure why;
    fail(&why, FAILURE_UNAVAILABLE, "the node is stopping");
    finish(self, &why);
}

void errand_create(placement *base, const char *name, production taken, receipt *done)
{
    start((errand){create, (cluster *)base, done, .show = taken}, name);
}

void errand_erase(placement *base, const char *name, receipt *done)
{
    start((errand){erase, (cluster *)base, .done = done}, name);
}

void errand_gather(placement *base, string_list names, receipt *done)
{
    start((errand){gather, (cluster *)base, done, .names = names}, "");
}
