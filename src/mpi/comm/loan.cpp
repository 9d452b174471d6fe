#include "src/instance/loan.hpp"

#include "src/mpi/comm/party.hpp"

extern "C" [[gnu::visibility("default")]] void plumb_lend_geometry(MPI_Comm handle, void* into) {
  using namespace plumb::mpi;
  auto& loan = *static_cast<plumb::GeometryLoan*>(into);
  try {
    const Comm& comm = resolve<Comm>(handle, "comm");
    comm.require_intra();
    loan = {&comm.geometry(), plumb::Ref<const plumb::Counted>(&comm), label_of(comm)};
  } catch (const Failure& failure) {
    loan.refusal = failure.message;
  }
}
