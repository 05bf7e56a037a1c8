/// The least that a broadcast can cost: one `write` a client and frame, and nothing else.
/// Usage: bench_bare_write CLIENTS BYTES RATE. It prints its port, and runs until a client leaves.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_CLIENTS = 10000,
    MAX_BYTES = 1 << 20,
    NANOSECONDS = 1000000000,
};

int main(int count, char **arguments)
{
    static int sockets[MAX_CLIENTS];
    static char frame[MAX_BYTES];
    long clients = count == 4 ? strtol(arguments[1], NULL, 10) : 0;
    long size = count == 4 ? strtol(arguments[2], NULL, 10) : 0;
    long rate = count == 4 ? strtol(arguments[3], NULL, 10) : 0;
    if (clients < 1 || clients > MAX_CLIENTS || size < 1 || size > MAX_BYTES || rate < 1)
        return fputs("usage: bench_bare_write CLIENTS BYTES RATE\n", stderr), 2;
    signal(SIGPIPE, SIG_IGN);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, length) ||
        listen(listener, SOMAXCONN) || getsockname(listener, (struct sockaddr *)&address, &length))
        return perror("bench_bare_write"), 1;
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    for (long i = 0; i < clients; i++) {
        sockets[i] = accept(listener, NULL, NULL);
        setsockopt(sockets[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }

    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    for (;;) {
        due.tv_nsec += NANOSECONDS / rate;
        due.tv_sec += due.tv_nsec / NANOSECONDS;
        due.tv_nsec %= NANOSECONDS;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        for (long i = 0; i < clients; i++) {
            if (write(sockets[i], frame, (size_t)size) < 0)
                return 0;
        }
    }
}
