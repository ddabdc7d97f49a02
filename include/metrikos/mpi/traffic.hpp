#pragma once

#include <metrikos/detail/ranks/channel.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::mpi {

/// It has the members `messages` and `bytes`.
using Traffic = detail::Traffic;

/// What Metrikos has sent from this rank to single other ranks of `comm` so far. It is collective
/// if it is the first call on `comm`.
inline Traffic traffic(MPI_Comm comm) { return detail::Channel::of(comm, "mpi::traffic").sent; }

}  // namespace metrikos::mpi
METRIKOS_IEEE_END
