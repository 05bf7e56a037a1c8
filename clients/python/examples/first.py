"""Drop a ball in four dimensions, go back in time, and drop it again."""
import rotorwire

scene = {"dimension": 4, "bodies": [{"kind": "static", "half_space": {}}]}
with rotorwire.Daemon(scene) as daemon, daemon.connect() as world:
    ball = world.spawn(ball={"radius": 0.5}, position=[0, 5, 0, 1])
    checkpoint = world.save()

    state = world.step(120)
    print("after two seconds the ball is at", state.positions[state.row(ball)].round(2))

    world.restore(checkpoint)
    print("the same again:", world.step(120).hash == state.hash)
