/// The commands that say what a client wants to see.
#include "room/services.h"

#include "client/presence.h"

bool serve_get_scene(call *asked, const msg_ClientMessage *message)
{
    (void)message;
    command_context *context = &asked->context;
    context->reply.which_result = msg_Reply_scene_tag;
    context->reply.scene = world_describe(context->world, &context->convert);
    // A scene is to be kept, and what a client holds with the mouse would hang there for ever.
    msg_Scene *scene = &context->reply.scene;
    size_t kept = 0;
    for (size_t i = 0; i < scene->joints.count; i++) {
        if (scene->joints.items[i].holder == 0)
            scene->joints.items[kept++] = scene->joints.items[i];
    }
    scene->joints.count = kept;
    return true;
}

bool serve_subscribe(call *asked, const msg_ClientMessage *message)
{
    const msg_Subscribe *wish = &message->subscribe;
    subscription wanted = {
        .snapshot_rate = wish->has_rate ? wish->rate : DEFAULT_SNAPSHOT_RATE,
        .presence = wish->presence,
        .keeps_shapes = wish->keeps_shapes,
    };
    if (wish->has_events &&
        !read_event_filter(&asked->context.convert, &wish->events, &wanted.events))
        return failure_within(asked->why, "events");
    if (!lineup_tune(&asked->stage->audience.lineup, asked->context.world, asked->sender, wish,
                     asked->why)) {
        event_filter_free(&wanted.events);
        return false;
    }
    subscription *current = &asked->sender->subscription;
    if (wanted.presence && !current->presence)
        presence_list(&asked->stage->audience, asked->sender);
    event_filter_free(&current->events);
    *current = wanted;
    return true;
}
