# shellcheck shell=bash
# Sourced by the scripts beside it: packages, resources and the build. Moves to the project's root.
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."
ulimit -c 0

# The most that a compiler process may use, and so what each parallel job is given.
readonly mib_per_job=1024
# All that configuring looks for.
# shellcheck disable=SC2034 # the scripts that source this file use it
readonly build_packages=(g++ gfortran cmake ninja-build pkg-config python3 time valgrind
    libopenmpi-dev openmpi-bin libhwloc-dev libfmt-dev libcli11-dev nlohmann-json3-dev
    libtomlplusplus-dev libdw-dev libfabric-dev libpmix-dev libgtest-dev libgmock-dev
    librapidcheck-dev)

step() { printf '\n== %s (at %d:%02d)\n' "$*" $((SECONDS / 60)) $((SECONDS % 60)); }
fail() { echo "${0##*/}: $*" >&2; exit 1; }

# need_packages NAME... installs those that are missing.
need_packages() {
    local name missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so these are taken to be installed: $*"
        return
    fi
    for name; do
        [[ $(dpkg-query -W -f '${db:Status-Status} ' "$name" 2>/dev/null) =~ (^| )installed ]] ||
            missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    step "Installing ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq || echo "Going on with the package lists as they are"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# What the machine has free, or less if a control group says so.
available_mib() {
    local mib file limit
    mib=$(awk '$1 == "MemAvailable:" { print int($2 / 1024) }' /proc/meminfo)
    for file in /sys/fs/cgroup{,"$(sed -n 's/^0:://p' /proc/self/cgroup)"}/memory.max \
        /sys/fs/cgroup/memory/memory.limit_in_bytes; do
        limit=$(cat "$file" 2>/dev/null) || continue
        if [[ $limit =~ ^[0-9]+$ ]] && ((limit >> 20 < mib)); then mib=$((limit >> 20)); fi
    done
    echo "$mib"
}

# check_resources DISK_MIB stops if memory or disk is short, and sets `cores` and `jobs`.
check_resources() {
    local memory disk
    memory=$(available_mib)
    mkdir -p build
    disk=$(df -Pm build/. | awk 'NR == 2 { print $4 }')
    ((memory >= mib_per_job)) ||
        fail "$memory MiB of memory are available, and the compiler needs $mib_per_job"
    ((disk >= $1)) || fail "$disk MiB of disk are free under $PWD/build, and the build needs $1"
    cores=$(env -u OMP_NUM_THREADS nproc)
    jobs=$((memory / mib_per_job < cores ? memory / mib_per_job : cores))
    echo "$cores cores, $memory MiB of memory and $disk MiB of disk: $jobs jobs at a time"
}

# configure PRESET prints only which optional parts are missing.
configure() {
    local python=()
    # Debian's own Python is the one that sees Debian's Python packages.
    if [ -x /usr/bin/python3 ]; then python=(-DPython3_EXECUTABLE=/usr/bin/python3); fi
    cmake --preset "$1" "${python[@]}" | sed -nE 's/^-- ((No|Without) )/\1/p'
}

# build PRESET TARGET... sets `peak_mib` to the memory of the largest process that it ran.
build() {
    local preset=$1
    shift
    command time -f %M -o "build/$preset/peak-kib" \
        cmake --build --preset "$preset" --parallel "$jobs" --target "$@"
    peak_mib=$(($(<"build/$preset/peak-kib") / 1024))
    echo "The largest process of the build used $peak_mib MiB"
}
