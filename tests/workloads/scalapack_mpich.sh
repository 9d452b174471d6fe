#!/bin/bash
# ScaLAPACK's LU tester, as Debian builds it for MPICH.
. "$(dirname "$0")/common.sh"
want=$(($(count_ranks) < 4 ? 60 : 240))
cp /usr/share/scalapack/LU.dat .
# WHICH_LIBRARY proves nothing about MPICH's libraries, so the dynamic linker lists what it starts.
launch env LD_DEBUG=libs LD_DEBUG_OUTPUT=loaded /usr/lib/*/scalapack/mpich-tests/xdlu >run.out 2>&1
grep -q 'calling init: .*/plumb/libmpich\.so\.12' loaded.* || fail "the tester is not on Plumb"
grep -qE "^ *$want tests completed and passed" run.out || fail "not all $want tests passed"
pass "$want residual checks"
