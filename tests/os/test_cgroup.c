#include <unistd.h>

#include "os/cgroup.h"
#include "os/folder.h"
#include "os/resources.h"
#include "support/check.h"
#include "support/scratch.h"

#define GROUPS "proc/self/cgroup"
#define MOUNTS "proc/self/mountinfo"
#define TOP "sys/fs/cgroup/"
#define UNIFIED "35 24 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_UNLIMITED "9223372036854771712\n"

static void put(const char *path, const char *text)
{
    file_path folder;
    const span bytes = span_of(text);
    assert_ok(
        file_path_format(&folder, NULL, "%.*s", (int)(file_base_name(path) - path - 1), path));
    assert_ok(folder_make(folder.text, NULL));
    assert_ok(file_write(path, &bytes, 1, NULL));
}

static void assert_limits(uint64_t cpus, uint64_t memory)
{
    assert_int_equal(cgroup_cpus("."), cpus);
    assert_int_equal(cgroup_memory("."), memory);
}

TEST(no_files_are_no_limit)
{
    assert_limits(UINT64_MAX, UINT64_MAX);
}

TEST(max_is_no_limit)
{
    put(GROUPS, "0::/user.slice\n");
    put(MOUNTS, UNIFIED);
    put(TOP "user.slice/cpu.max", "max 100000\n");
    put(TOP "user.slice/memory.max", "max\n");
    assert_limits(UINT64_MAX, UINT64_MAX);
}

TEST(a_container_of_version_2_needs_no_proc)
{
    put(TOP "cpu.max", "150000 100000\n");
    put(TOP "memory.max", "2000\n");
    put(TOP "memory.high", "1000\n");
    assert_limits(2, 1000);
}

TEST(a_kubernetes_pod_limits_its_containers)
{
    put(GROUPS, "0::/kubepods/pod1/cri:app\n");
    put(MOUNTS, "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" UNIFIED);
    put(TOP "kubepods/memory.max", "9000\n");
    put(TOP "kubepods/pod1/memory.max", "5000\n");
    put(TOP "kubepods/pod1/cpu.max", "400000 100000\n");
    put(TOP "kubepods/pod1/cri:app/memory.max", "max\n");
    put(TOP "kubepods/pod1/cri:app/cpu.max", "300000 100000\n");
    put(TOP "kubepods/pod2/memory.max", "1\n");
    assert_limits(3, 5000);
}

TEST(a_slurm_job_of_version_1_limits_its_steps)
{
    put(GROUPS,
        "5:cpuset:/other\n4:memory:/slurm/job_7/step_0\n3:cpu,cpuacct:/slurm/job_7\n0::/\n");
    put(MOUNTS, "1 0 0:1 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
                "2 0 0:2 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
                "3 0 0:3 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
                "4 0 0:4 / /my\\040groups rw - cgroup none rw,memory\n");
    put("my groups/memory.limit_in_bytes", V1_UNLIMITED);
    put("my groups/slurm/job_7/step_0/memory.limit_in_bytes", V1_UNLIMITED);
    put(TOP "cpu,cpuacct/slurm/job_7/cpu.cfs_quota_us", "-1\n");
    put(TOP "cpu,cpuacct/slurm/job_7/cpu.cfs_period_us", "100000\n");
    assert_limits(UINT64_MAX, UINT64_MAX);
    put("my groups/slurm/job_7/memory.limit_in_bytes", "8589934592\n");
    put(TOP "cpu,cpuacct/slurm/cpu.cfs_quota_us", "50000\n");
    put(TOP "cpu,cpuacct/slurm/cpu.cfs_period_us", "100000\n");
    assert_limits(1, 8 * GIB);
}

TEST(docker_of_version_1_mounts_only_its_own_group)
{
    put(GROUPS, "4:memory:/docker/abc\n3:cpu:/docker/abc\n");
    put(MOUNTS, "3 0 0:3 /docker/abc /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu\n"
                "4 0 0:4 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
                "5 0 0:4 /docker/ab /neighbour ro - cgroup cgroup rw,memory\n"
                "cut short - cgroup\n");
    put(TOP "cpu/cpu.cfs_quota_us", "600000\n");
    put(TOP "cpu/cpu.cfs_period_us", "100000\n");
    put(TOP "memory/memory.limit_in_bytes", V1_UNLIMITED);
    put(TOP "memory/memory.stat", "cache 5\nhierarchical_memory_limit 7000\n");
    put("neighbour/memory.limit_in_bytes", "1\n");
    assert_limits(6, 7000);
}

TEST(this_machine_has_a_cpu_and_no_more_than_its_memory)
{
    assert_in_range(cpu_count(), 1, sysconf(_SC_NPROCESSORS_CONF));
    assert_in_range(memory_limit(), MIB, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(no_files_are_no_limit),
        SCRATCH_TEST(max_is_no_limit),
        SCRATCH_TEST(a_container_of_version_2_needs_no_proc),
        SCRATCH_TEST(a_kubernetes_pod_limits_its_containers),
        SCRATCH_TEST(a_slurm_job_of_version_1_limits_its_steps),
        SCRATCH_TEST(docker_of_version_1_mounts_only_its_own_group),
        cmocka_unit_test(this_machine_has_a_cpu_and_no_more_than_its_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
