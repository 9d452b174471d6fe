#pragma once

// Classes with the layout and the virtual tables of those in MPICH's mpicxx.h, and the other
// members that it leaves to the library. The lists of methods come from mpich_cxx.txt.

#include <mpi.h>

#include "cxx_methods.hpp"

// Namespace MPI has constants of these names, which <stdio.h> may have taken.
#undef SEEK_SET
#undef SEEK_CUR
#undef SEEK_END

#define PLUMB_EXPORTED [[gnu::visibility("default")]]
// For what is inline in mpicxx.h, so that programs reach it only through a virtual table.
#define PLUMB_UNNAMED [[gnu::visibility("hidden")]]

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define PLUMB_WRAPPER(Class, null)                               \
  constexpr Class(MPI_##Class handle = null) : handle(handle) {} \
  Class(const Class&) = default;                                 \
  Class& operator=(const Class&) = default;                      \
  virtual ~Class() = default;                                    \
  PLUMB_METHODS_OF_##Class MPI_##Class handle

#define PLUMB_ATTRIBUTES(Class)                                                        \
  static int Create_keyval(int (*copy)(const Class&, int, void*, void*, void*, bool&), \
                           int (*erase)(Class&, int, void*, void*), void* extra_state)

#define PLUMB_COMMUNICATOR(Class, Base) \
  using Base::Base;                     \
  Class& Clone() const override;        \
  PLUMB_METHODS_OF_##Class static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(default)
namespace MPI {

struct Cartcomm;
struct Comm;
struct Graphcomm;
struct Intercomm;
struct Intracomm;

struct Exception {
  explicit Exception(int code) : code(code) {}
  Exception(const Exception&) = default;
  virtual ~Exception() = default;

  int code;
  char text[MPI_MAX_ERROR_STRING] = {};
};

struct Datatype {
  PLUMB_WRAPPER(Datatype, MPI_DATATYPE_NULL);
  PLUMB_ATTRIBUTES(Datatype);
  void Unpack(const void* inbuf, int size, void* outbuf, int count, int& position,
              const Comm& comm) const;
};

struct Info {
  PLUMB_WRAPPER(Info, MPI_INFO_NULL);
};

struct Status {
  PLUMB_WRAPPER(Status, {});
};

struct Group {
  PLUMB_WRAPPER(Group, MPI_GROUP_NULL);
};

struct Op {
  PLUMB_WRAPPER(Op, MPI_OP_NULL);
  void Init(void (*function)(const void*, void*, int, const Datatype&), bool commute);
};

struct Errhandler {
  PLUMB_WRAPPER(Errhandler, MPI_ERRHANDLER_NULL);
};

struct Request {
  PLUMB_WRAPPER(Request, MPI_REQUEST_NULL);
};

struct Prequest : Request {
  PLUMB_METHODS_OF_Prequest
};

struct Grequest : Request {
  Grequest Start(int (*query)(void*, Status&), int (*free)(void*), int (*cancel)(void*, bool),
                 void* extra_state);
  PLUMB_METHODS_OF_Grequest
};

struct Comm {
  PLUMB_WRAPPER(Comm, MPI_COMM_NULL);
  PLUMB_ATTRIBUTES(Comm);
  static Errhandler Create_errhandler(void (*function)(Comm&, int*, ...));
  static Intercomm Get_parent();
  static Intercomm Join(int fd);
};

struct Nullcomm : Comm {
  using Comm::Comm;
  Nullcomm& Clone() const override;
};

struct Intercomm : Comm {
  PLUMB_COMMUNICATOR(Intercomm, Comm);
};

struct Intracomm : Comm {
  PLUMB_COMMUNICATOR(Intracomm, Comm);
};

struct Graphcomm : Intracomm {
  PLUMB_COMMUNICATOR(Graphcomm, Intracomm);
};

struct Cartcomm : Intracomm {
  PLUMB_COMMUNICATOR(Cartcomm, Intracomm);
};

struct Win {
  PLUMB_WRAPPER(Win, MPI_WIN_NULL);
  PLUMB_ATTRIBUTES(Win);
  static Errhandler Create_errhandler(void (*function)(Win&, int*, ...));
};

struct File {
  PLUMB_WRAPPER(File, nullptr);
  static Errhandler Create_errhandler(void (*function)(File&, int*, ...));
};

}  // namespace MPI
#pragma GCC visibility pop
