/* What a program built against Open MPI 5's header would see of sessions. */
#ifndef OPEN_MPI_5_H
#define OPEN_MPI_5_H
#include <mpi.h>

#if OMPI_MAJOR_VERSION < 5
typedef struct ompi_instance_t *MPI_Session;
extern struct ompi_predefined_errhandler_t ompi_mpi_errors_abort;
#define MPI_ERRORS_ABORT ((MPI_Errhandler)&ompi_mpi_errors_abort)
int MPI_Session_init(MPI_Info, MPI_Errhandler, MPI_Session *);
int MPI_Session_finalize(MPI_Session *);
int MPI_Group_from_session_pset(MPI_Session, const char *, MPI_Group *);
int MPI_Comm_create_from_group(MPI_Group, const char *, MPI_Info, MPI_Errhandler, MPI_Comm *);
#endif
#endif
