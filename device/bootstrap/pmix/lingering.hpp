#pragma once

namespace plumb {

// mpirun ends a job only once every host has answered, so after a cut link it waits for as long as
// TCP does, a quarter of an hour. This leaves a process behind that gives the mpirun or daemon
// which started this rank five seconds to go, and then kills it. It does nothing under any other
// launcher.
void kill_mpirun_if_it_lingers();

}  // namespace plumb
