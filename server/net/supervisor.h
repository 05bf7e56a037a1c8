/// Tells systemd how a service of Type=notify is doing, as sd_notify(3) describes.
#ifndef SERVER_NET_SUPERVISOR_H
#define SERVER_NET_SUPERVISOR_H

/// Sends a state such as "READY=1", if a supervisor has asked for that.
void supervisor_notify(const char *state);

#endif
