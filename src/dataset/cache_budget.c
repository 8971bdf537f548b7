#include "dataset/cache_budget.h"

#include <stdatomic.h>

#include "os/thread.h"

static _Atomic uint64_t used_by_process;

/* A forked child abandons the caches that it inherits, so their memory is not its own. */
static void forget_parent(void)
{
    used_by_process = 0;
}

static void watch_forks(void)
{
    run_in_forked_child(forget_parent);
}

uint64_t cache_budget_left(const cache_budget *budget)
{
    const uint64_t used = budget->is_shared ? used_by_process : budget->used;
    return budget->limit - MIN(used, budget->limit);
}

bool cache_budget_take(cache_budget *budget, uint64_t bytes)
{
    if (bytes > cache_budget_left(budget))
        return false;
    if (budget->is_shared) {
        static once_state once = ONCE_INIT;
        run_once(&once, watch_forks);
        /* Another cache may have taken the room since the check above. */
        if (atomic_fetch_add(&used_by_process, bytes) + bytes > budget->limit) {
            used_by_process -= bytes;
            return false;
        }
    }
    budget->used += bytes;
    return true;
}

void cache_budget_release(cache_budget *budget)
{
    if (budget->is_shared)
        used_by_process -= budget->used;
    budget->used = 0;
}
