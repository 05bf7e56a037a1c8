"""The Python client of rotorwire. The Gymnasium environments are in rotorwire.gym."""
from . import proto
from .arrays import Observation, State
from .client import Client, connect
from .convert import Model, ModelWarning, load
from .daemon import Daemon
from .errors import (Disconnected, Error, Forbidden, InDoubt, Invalid, LimitExceeded,
                     MessagesLost, NotFound, Refused, Timeout, Unauthorized, Unavailable)
from .local import Local, Mark, Poses
from .lockstep import Resets, Worlds
from .notebook import View
from .rendering import Camera, render
from .rotors import (random_rotor, rotor_from_matrix, rotor_from_quaternion, rotor_to_matrix,
                     rotor_to_quaternion)

__all__ = [
    "Camera", "Client", "Daemon", "Disconnected", "Error", "Forbidden", "InDoubt", "Invalid",
    "LimitExceeded", "Local", "Mark", "MessagesLost", "Model", "ModelWarning", "NotFound",
    "Observation", "Poses", "Refused", "Resets", "State", "Timeout", "Unauthorized", "Unavailable",
    "View", "Worlds", "connect", "load", "proto", "random_rotor", "render", "rotor_from_matrix",
    "rotor_from_quaternion", "rotor_to_matrix", "rotor_to_quaternion",
]
