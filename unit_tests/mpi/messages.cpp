#include <algorithm>
#include <numeric>

#include "shares.hpp"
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

INSTANTIATE_TEST_SUITE_P(Settings, Messages, testing::Values(false));

}  // namespace
