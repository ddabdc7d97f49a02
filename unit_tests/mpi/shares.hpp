// Every rank makes the same joined data, and takes its share. No test here may return early, or the
// other ranks would wait for it.
#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <metrikos/mpi.hpp>

#include "support/spaces.hpp"

/// It runs with the usual settings, and with tiny blocks and messages that pass through the host.
class Ranks : public testing::TestWithParam<bool> {
 protected:
  Ranks() {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    if (GetParam()) settings() = {1000, 1500, 64 << 20, true};
  }

  ~Ranks() override { MPI_Comm_free(&comm); }

  metrikos::detail::ChannelSettings& settings() const {
    return metrikos::detail::Channel::of(comm, "test").settings;
  }

  /// Uneven. Of three or more ranks, number `empty` has none.
  std::pair<std::size_t, std::size_t> share_of(std::size_t rows, int empty = 1) const {
    const auto weight_before = [&](int end) {
      std::size_t weight = 0;
      for (int other = 0; other < end; ++other)
        weight += size > 2 && other == empty ? 0 : 1 + other * 7 % 4;
      return weight;
    };
    return {rows * weight_before(rank) / weight_before(size),
            rows * weight_before(rank + 1) / weight_before(size)};
  }

  template <class View>
  auto own_rows(const View& joined, int empty = 1) const {
    return Kokkos::subview(joined, share_of(joined.extent(0), empty), Kokkos::ALL);
  }

  template <class T>
  std::vector<T> own_part(const std::vector<T>& joined, int empty = 1) const {
    const auto [first, end] = share_of(joined.size(), empty);
    return {joined.begin() + first, joined.begin() + end};
  }

  template <class List>
  bool is_same_everywhere(const List& own) const {
    List of_first = own;
    const auto bytes = int(own.size() * sizeof(own[0]));
    MPI_Bcast(of_first.data(), bytes, MPI_BYTE, 0, comm);
    return std::memcmp(own.data(), of_first.data(), bytes) == 0;
  }

  MPI_Comm comm = MPI_COMM_NULL;
  int rank = 0;
  int size = 0;
  metrikos::Context<DefaultSpace> context{DefaultSpace()};
};
