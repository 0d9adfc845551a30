# MPI is optional, and only samples, tests and benchmarks link it.

# Open MPI is not built for sanitizers.
if(CLFERRY_SANITIZE)
  return()
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  clferry_leave_out(mpi "the MPI sample, test and benchmark need an MPI library")
  return()
endif()

# Followed by the number of ranks and a program.
set(CLFERRY_MPI_LAUNCHER ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})

# For Open MPI, in tests: shared memory and loopback alone, more ranks than cores, and any user.
set(CLFERRY_MPI_TEST_ENVIRONMENT
    OMPI_MCA_pml=ob1
    OMPI_MCA_btl=self,vader
    OMPI_MCA_oob_tcp_if_include=lo
    OMPI_MCA_plm_rsh_agent=false
    OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_mpi_yield_when_idle=1
    OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
