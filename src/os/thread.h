/* Mutexes, condition variables and one-time initialization. To start threads, see
 * os/thread_pool.h. */
#ifndef OS_THREAD_H
#define OS_THREAD_H

#include <pthread.h>

typedef pthread_mutex_t mutex;

static inline void mutex_init(mutex *lock)
{
    pthread_mutex_init(lock, NULL);
}

static inline void mutex_destroy(mutex *lock)
{
    pthread_mutex_destroy(lock);
}

static inline void mutex_lock(mutex *lock)
{
    pthread_mutex_lock(lock);
}

static inline void mutex_unlock(mutex *lock)
{
    pthread_mutex_unlock(lock);
}

typedef pthread_cond_t condition;

static inline void condition_init(condition *event)
{
    pthread_cond_init(event, NULL);
}

static inline void condition_destroy(condition *event)
{
    pthread_cond_destroy(event);
}

static inline void condition_wait(condition *event, mutex *lock)
{
    pthread_cond_wait(event, lock);
}

static inline void condition_wake_all(condition *event)
{
    pthread_cond_broadcast(event);
}

typedef pthread_once_t once_state;
#define ONCE_INIT PTHREAD_ONCE_INIT

/* Calls `set_up` exactly once for each `state`. Every caller waits until that call has finished. */
static inline void run_once(once_state *state, void (*set_up)(void))
{
    pthread_once(state, set_up);
}

/* Has `reset` called in the child after every later fork. */
static inline void run_in_forked_child(void (*reset)(void))
{
    pthread_atfork(NULL, NULL, reset);
}

#endif
