#!/bin/bash
# seal.sh COMMAND...: run COMMAND in namespaces and cgroups of its own, with no route out.
# When it ends, the kernel ends all that it started and drops its mounts and interfaces.
set -euo pipefail
cgroups=()
remove_cgroups() {
  for cgroup in "${cgroups[@]}"; do
    for _ in $(seq 100); do
      find "$cgroup" -depth -type d -exec rmdir {} + 2>/dev/null && break
      sleep .2
    done
  done
}
trap remove_cgroups EXIT

# Below the caller's own cgroups, so that the caller's limits still bind.
while IFS=: read -r _ controller path; do
  controller=${controller#name=}
  cgroup=/sys/fs/cgroup/${controller:-unified}${path%/}/fedkg-e2e-$$
  mkdir "$cgroup"
  cgroups+=("$cgroup")
  if [ "$controller" = cpuset ]; then
    for file in cpuset.cpus cpuset.mems; do cat "$cgroup/../$file" >"$cgroup/$file"; done
    echo 1 >"$cgroup/cgroup.clone_children"
  fi
done </proc/self/cgroup

(
  for cgroup in "${cgroups[@]}"; do echo 0 >"$cgroup/cgroup.procs"; done
  exec unshare --net --mount --pid --uts --ipc --cgroup --fork --kill-child --mount-proc catatonit -- "$@"
)
