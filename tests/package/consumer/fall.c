#include <rotorwire/rotorwire.h>
#include <stdio.h>

int main(void)
{
    rw_world_def settings = rw_default_world_def(2);
    rw_body_def ball = rw_default_body_def();
    rw_world *world;
    if (rw_world_create(&settings, &world, NULL) || rw_world_add_body(world, &ball, &ball.id, NULL))
        return 1;
    while (rw_world_tick(world) < 60)
        rw_world_step(world);
    rw_world_read_body(world, ball.id, &ball, NULL);
    printf("%.2f m/s\n", ball.velocity[1]);
    rw_world_destroy(world);
}
