#include "src/mpi/comm/loan.hpp"

#include "src/mpi/comm/party.hpp"

namespace plumb::mpi {

void lend_geometry(CommHandle handle, GeometryLoan& loan) {
  try {
    const Comm& comm = resolve<Comm>(handle, "comm");
    comm.require_intra();
    loan = {&comm.geometry(), Ref<const Counted>(&comm), label_of(comm)};
  } catch (const Failure& failure) {
    loan.refusal = failure.message;
  }
}

}  // namespace plumb::mpi
