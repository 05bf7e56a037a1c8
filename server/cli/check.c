#include "cli/commands.h"

#include <stdio.h>

#include "base/text.h"
#include "cli/io.h"

static void print_count(uint32_t count, const char *one, const char *many)
{
    printf(", %u %s", count, count == 1 ? one : many);
}

bool check_scene(const options *given)
{
    world checked;
    if (!load_scene_file(given, &checked))
        return false;
    const rw_world_def *settings = rw_world_settings(checked.physics);
    rw_counts counts = rw_world_counts(checked.physics);
    printf("ok: ");
    if (checked.scene_name[0])
        printf("\"%s\", ", excerpt_of(span_of(checked.scene_name)).text);
    printf("%uD", settings->dimension);
    print_count(counts.bodies, "body", "bodies");
    printf(" (%u static)", counts.bodies - counts.moving_bodies);
    if (counts.soft_bodies > 0)
        print_count(counts.soft_bodies, "soft body", "soft bodies");
    uint32_t joints = rw_world_list_joints(checked.physics, 0, NULL);
    if (joints > 0)
        print_count(joints, "joint", "joints");
    print_count(rw_world_layer_count(checked.physics), "layer", "layers");
    print_count(rw_world_material_count(checked.physics), "material", "materials");
    print_count(settings->tick_rate, "tick a second\n", "ticks a second\n");
    world_free(&checked);
    return true;
}
