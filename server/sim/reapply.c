#include "sim/reapply.h"

#include <stdlib.h>

#include "sim/commands.h"
#include "sim/convert/body.h"

#define SCALING 0.9f

enum {
    MAX_SCALINGS = 128, ///< of one command, which leave a millionth
};

/// Less of these is nearer to what was asked for than none.
static const char *const amounts[] = {"linear", "angular", "velocity", "spin",
                                      "force",  "torque",  NULL};

/// Without one of these, a command would act on something else.
static const char *const references[] = {
    "id",    "body", "base",     "bodyName", "baseName",     "a",          "b", "node",
    "joint", "seat", "follower", "leader",   "followerName", "leaderName", NULL};

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names != NULL;
}

static const field_schema *find_field(const message_schema *schema, span name)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        if (span_is(name, schema->fields[i].json_name))
            return &schema->fields[i];
    }
    return NULL;
}

static bool scale_down(float_list *amount, int *scalings)
{
    for (size_t i = 0; i < amount->count; i++)
        amount->items[i] *= SCALING;
    return amount->count > 0 && ++*scalings <= MAX_SCALINGS;
}

/// Fails if the field is absent already.
static bool clear_field(const field_schema *field, char *message)
{
    if (field->presence == PRESENCE_ONEOF || is_among(field->json_name, references))
        return false;
    bool is_flagged = field->presence == PRESENCE_FLAG;
    char *given = message + (is_flagged ? field->presence_offset : field->offset);
    size_t size = is_flagged                         ? sizeof(bool)
                  : field->presence == PRESENCE_LIST ? sizeof(any_list)
                                                     : field_value_size(field);
    bool was_given = false;
    for (size_t i = 0; i < size; i++)
        was_given |= given[i] != 0;
    memset(given, 0, size);
    return was_given;
}

static bool weaken(const message_schema *schema, char *message, const char *place, int *scalings);

/// `place` starts with the item's index. An item that cannot be weakened is removed.
static bool weaken_item(const message_schema *schema, any_list *list, const char *place,
                        int *scalings)
{
    char *rest = NULL;
    size_t index = strtoul(place, &rest, 10);
    if (index >= list->count)
        return false;
    char *item = list->items + index * schema->size;
    if (strncmp(rest, "].", 2) != 0 || !weaken(schema, item, rest + 2, scalings))
        memmove(item, item + schema->size, (--list->count - index) * schema->size);
    return true;
}

/// Makes the message ask for less at a failure's place. Fails if nothing is left to give up there.
static bool weaken(const message_schema *schema, char *message, const char *place, int *scalings)
{
    span name = {place, strcspn(place, ".[")};
    const field_schema *field = find_field(schema, name);
    if (!field)
        return false;
    void *value = message + field->offset;
    const char *rest = place + name.size;
    bool is_list = field->presence == PRESENCE_LIST;
    if (field->message && is_list && *rest == '[')
        return weaken_item(field->message, value, rest + 1, scalings);
    if (field->message && field->presence == PRESENCE_FLAG && *rest == '.')
        return weaken(field->message, value, rest + 1, scalings);
    bool is_amount = is_list && field->type == FIELD_FLOAT && is_among(field->json_name, amounts);
    return (is_amount && scale_down(value, scalings)) || clear_field(field, message);
}

/// A name that was one body's may be shared now with a body that has not left the bounds.
static bool choose_newest(command_context *context, const char **name, uint32_t *id)
{
    uint32_list ids = write_body_ids(&context->convert, context->world->physics);
    for (size_t i = ids.count; *name && i-- > 0;) {
        rw_body_def def;
        rw_world_read_body(context->world->physics, ids.items[i], &def, NULL);
        if (span_is(span_of(def.name), *name)) {
            *id = def.id;
            *name = NULL;
            return true;
        }
    }
    return false;
}

static bool adapt(command_context *context, msg_ClientMessage *message, int *scalings)
{
    const char *place = context->convert.why->place;
    const field_schema *field = schema_field(&msg_ClientMessage_schema, message->which_command);
    void *content = (char *)message + field->offset;
    msg_Joint *joint = field->message == &msg_Joint_schema ? content : NULL;
    if (joint && strcmp(place, "bodyName") == 0)
        return choose_newest(context, &joint->body_name, &joint->body);
    if (joint && strcmp(place, "baseName") == 0)
        return choose_newest(context, &joint->base_name, &joint->base);
    return field->message && weaken(field->message, content, place, scalings);
}

/// The counter from which a command takes an id, and the id that it asks for, or 0.
typedef struct numbering {
    uint32_t *last; ///< NULL if it takes none
    uint32_t requested;
} numbering;

static numbering numbering_of(world *numbered, const msg_ClientMessage *message)
{
    switch (message->which_command) {
    case msg_ClientMessage_spawn_tag:
        return (numbering){&numbered->last_id, message->spawn.id};
    case msg_ClientMessage_spawn_soft_tag:
        return (numbering){&numbered->last_id, message->spawn_soft.id};
    case msg_ClientMessage_add_joint_tag:
        return (numbering){&numbered->last_joint_id, message->add_joint.id};
    case msg_ClientMessage_schedule_tag:
        return (numbering){&numbered->schedules.last_id, 0};
    default:
        return (numbering){0};
    }
}

static void skip_ids(world *numbered, numbering ids, uint32_t up_to)
{
    if (up_to <= *ids.last)
        return;
    *ids.last = up_to;
    world_skip_ids(numbered, numbered->last_id, numbered->last_joint_id);
}

bool reapply(command_context *context, msg_ClientMessage *message, uint32_t recorded_id)
{

    numbering ids = numbering_of(context->world, message);
    if (ids.last && recorded_id > 0)
        skip_ids(context->world, ids, recorded_id - 1);
    if (command_apply(context, message))
        return true;
    failure first = *context->convert.why;
    bool applied = false;
    for (int scalings = 0; !applied && adapt(context, message, &scalings);)
        applied = command_apply(context, message);
    if (!applied && ids.last)
        skip_ids(context->world, ids, ids.requested ? ids.requested : *ids.last + 1);
    fail(context->convert.why, first.kind, "%s (%s)", first.reason,
         applied ? "it was applied as far as it goes" : "it was left out");
    failure_within(context->convert.why, first.place);
    return failure_within(context->convert.why, command_name(message));
}
