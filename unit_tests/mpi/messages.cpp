#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "shares.hpp"
#include "support/errors.hpp"
#include "support/table.hpp"

namespace {

using namespace metrikos;

class Messages : public Ranks {};

TEST_P(Messages, NeverMeetTheCallersOwn) {
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
  const DeviceTable<DefaultSpace, double> ones(
      table_from<double>(1, 1, [](auto, auto) { return 1; }));
  EXPECT_EQ(mpi::reduce(comm, context, ones.view(), ReproducibleSum{}), size);
  MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, (rank + size - 1) % size);
}

TEST_P(Messages, MayBeLongerThanAnIntCanCount) {
  if (size != 2) GTEST_SKIP() << "it takes two ranks";
  std::vector<std::uint64_t> words((std::size_t{1} << 28) + 3);
  detail::Channel& channel = detail::Channel::of(comm, "test");
  if (rank == 0) {
    std::iota(words.begin(), words.end(), 1);
    channel.start_send(words.data(), 8 * words.size(), 1);
  } else {
    channel.start_receive(words.data(), 8 * words.size(), 0);
  }
  channel.finish();
  std::uint64_t next = 0;
  EXPECT_TRUE(std::all_of(words.begin(), words.end(), [&](auto word) { return word == ++next; }));
}

TEST_P(Messages, LeaveFromTheDeviceIfTheEnvironmentSaysSo) {
  const char* const name = "METRIKOS_GPU_AWARE_MPI";
  const char* const given = std::getenv(name);
  const std::string before = given == nullptr ? "" : given;
  const auto is_gpu_aware_with = [&](const char* value) {
    setenv(name, value, 1);
    detail::Agreement ranks(comm, "test");
    ranks.guarding([] {});
    return ranks.is_gpu_aware();
  };
  for (const char* on : {"1", "ON", "on"}) EXPECT_TRUE(is_gpu_aware_with(on)) << on;
  for (const char* off : {"0", "OFF"}) EXPECT_FALSE(is_gpu_aware_with(off)) << off;
  EXPECT_EQ(
      refusal_of([&] { is_gpu_aware_with(rank + 1 == size ? "cuda" : "0"); }),
      "metrikos::test: METRIKOS_GPU_AWARE_MPI is \"cuda\" but must be 1, ON, 0 or OFF (on rank " +
          std::to_string(size - 1) + ")");
  setenv(name, before.c_str(), 1);
}

INSTANTIATE_TEST_SUITE_P(Settings, Messages, testing::Values(false));

}  // namespace
