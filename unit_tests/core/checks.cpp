#include <random>
#include <set>

#include <gtest/gtest.h>

#include <metrikos/core/checks.hpp>

#include "support/errors.hpp"

namespace {

using metrikos::detail::Argument;
using metrikos::detail::Checks;

Argument random_view(std::mt19937& random) {
  Argument view{"view", 1000 + random() % 200, 1 << (random() % 4), int(random() % 4), {}, {}};
  for (int axis = 0; axis < view.rank; ++axis) {
    view.extents[axis] = std::int64_t(random() % 5);
    view.strides[axis] = std::int64_t(random() % 14);
  }
  return view;
}

std::multiset<std::uintptr_t> bytes_of(const Argument& view) {
  std::multiset<std::uintptr_t> bytes;
  for (int byte = 0; byte < view.element_bytes; ++byte) bytes.insert(view.address + byte);
  for (int axis = 0; axis < view.rank; ++axis) {
    for (const std::uintptr_t first : std::exchange(bytes, {})) {
      for (int i = 0; i < view.extents[axis]; ++i) {
        bytes.insert(first + i * view.strides[axis] * view.element_bytes);
      }
    }
  }
  return bytes;
}

TEST(Checks, FindExactlyTheViewsThatShareAByte) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const Argument a = random_view(random);
    const Argument b = random_view(random);
    const auto a_bytes = bytes_of(a);
    bool shared = false;
    for (const std::uintptr_t byte : bytes_of(b)) shared |= a_bytes.count(byte) > 0;
    ASSERT_EQ(refusal_of([&] { Checks("f").disjoint(a, b); }) != "accepted", shared) << trial;
  }
}

TEST(Checks, FindExactlyTheOutputsThatRepeatAnElement) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 20000; ++trial) {
    const Argument view = random_view(random);
    const auto bytes = bytes_of(view);
    const bool repeats = std::set(bytes.begin(), bytes.end()).size() < bytes.size();
    ASSERT_EQ(refusal_of([&] { Checks("f").output(view); }) != "accepted", repeats) << trial;
  }
}

TEST(Checks, SeparateTheColumnsOfAHugeMatrixWithoutVisitingThem) {
  const std::int64_t rows = std::int64_t{1} << 50;
  const Argument first{"first", 4096, 4, 2, {rows, 3}, {10, 1}};
  const Argument others{"others", 4096 + 12, 4, 2, {rows / 2, 7}, {20, 1}};
  EXPECT_EQ(refusal_of([&] { Checks("f").disjoint(first, others); }), "accepted");
}

}  // namespace
