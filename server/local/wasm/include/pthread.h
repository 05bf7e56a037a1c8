/// A system that refuses every thread, which the engine copes with.
#ifndef SERVER_LOCAL_WASM_PTHREAD_H
#define SERVER_LOCAL_WASM_PTHREAD_H

#include <sys/types.h> // which has the types

#define pthread_create(thread, attributes, start, argument) ((void)(start), -1)
#define pthread_join(...) ((void)0)
#define pthread_mutex_init(...) ((void)0)
#define pthread_mutex_destroy(...) ((void)0)
#define pthread_mutex_lock(...) ((void)0)
#define pthread_mutex_unlock(...) ((void)0)
#define pthread_cond_init(...) ((void)0)
#define pthread_cond_destroy(...) ((void)0)
#define pthread_cond_wait(...) ((void)0)
#define pthread_cond_broadcast(...) ((void)0)

#endif
