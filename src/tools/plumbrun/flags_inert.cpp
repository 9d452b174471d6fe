// Other launchers' flags that mean nothing to plumbrun, each with what to do instead.
#include "src/tools/plumbrun/flags.hpp"

namespace plumb::launch {
namespace {

constexpr std::string_view on_daemons =
    "plumbrun starts no daemons; --verbose shows what a job got";
constexpr std::string_view on_debuggers =
    "start the debugger as the ranks' program, as in `plumbrun -n 2 xterm -e gdb ./program`";
constexpr std::string_view on_faults = "the first rank that fails ends the job, and is named";
constexpr std::string_view on_files = "the program and its files must be at one path on all hosts";
constexpr std::string_view on_hangs = "--hang-seconds N reports where ranks wait";
constexpr std::string_view on_hosts = "--host and --hostfile choose the hosts";
constexpr std::string_view on_launchers = "PLUMB_LAUNCHER and PLUMB_MPIRUN choose the launcher";
constexpr std::string_view on_names = "the jobs of one plumbrun share their published names";
constexpr std::string_view on_order = "--map-by and --rankfile give the order of the ranks";
constexpr std::string_view on_settings = "`plumb info` lists Plumb's settings";
constexpr std::string_view on_variables = "ranks inherit the environment; start them with `env`";

// With such a flag, only mpirun puts the ranks where the user expects them.
void leave_to_mpirun(Use& use, std::string_view advice) {
  use.needs_mpirun();
  use.remark(use.flag, advice);
}

constexpr Flag inert_table[] = {
    {"rank-by", "LEVEL", as_given, [](Use& use) { leave_to_mpirun(use, on_order); }, ""},
    {"nolocal", "", as_given, [](Use& use) { leave_to_mpirun(use, on_hosts); }, ""},
    {"rankmap|order-nodes|grr|cf|cartofile", "VALUE", "", nullptr, on_order},
    {"add-host|add-hostfile|max-vm-size", "VALUE", as_given, nullptr, on_hosts},
    {"localhost", "VALUE", "", nullptr, on_hosts},
    {"skip-launch-node|disable-hostname-propagation|hybrid-hosts", "", "", nullptr, on_hosts},
    {"nooversubscribe", "", "", nullptr, "plumbrun always lets ranks outnumber cores"},
    {"membind|topolib|binding|cpu-bind|gpus-per-proc", "VALUE", "", nullptr,
     "--bind-to and --cpu-list bind the ranks; start them with numactl to bind memory"},
    {"prefix|launch-agent|tmpdir|report-pid|report-uri", "VALUE", as_given, nullptr, on_daemons},
    {"d|debug-devel|debug-daemons|debug-daemons-file|leave-session-attached|show-progress|novm|"
     "do-not-resolve|output-proctable|display-topo|hetero-nodes|fwd-mpirun-port",
     "", as_given, nullptr, on_daemons},
    {"personality|demux|pset|runtime-options|rtos|forward-signals|memory-alloc-kinds", "VALUE", "",
     nullptr, on_daemons},
    {"pmi-port|prot|silent-abort|ordered-output", "", "", nullptr, on_daemons},
    {"launcher|launcher-exec|bootstrap|bootstrap-exec|rmk", "VALUE", "", nullptr, on_launchers},
    {"debug|tv|enable-x|stop-on-exec|stop-in-init|stop-in-app", "", "", nullptr, on_debuggers},
    {"debugger|xterm|gtool", "VALUE", "", nullptr, on_debuggers},
    {"enable-recovery|continuous|disable-auto-cleanup|print-all-exitcodes|"
     "report-child-jobs-separately",
     "", "", nullptr, on_faults},
    {"max-restarts|with-ft", "VALUE", "", nullptr, on_faults},
    {"get-stack-traces|report-state-on-timeout", "", as_given, nullptr, on_hangs},
    {"s|preload-binary|set-cwd-to-session-dir", "", as_given, nullptr, on_files},
    {"preload-files", "FILES", as_given, nullptr, on_files},
    {"ompi-server|nameserver", "VALUE", "", nullptr, on_names},
    {"am|tune|usize|spawn-timeout", "VALUE", "", nullptr, on_settings},
    {"genvnone|envnone", "", "", nullptr, on_variables},
    {"unset-env", "NAME", "", nullptr, on_variables},
    {"xml", "", "", nullptr, "--tag-output marks each line with its rank"},
    {"xml-file", "FILE", "", nullptr, "--output-filename writes each rank's output to a file"},
};

}  // namespace

std::span<const Flag> inert_flags() { return inert_table; }

}  // namespace plumb::launch
