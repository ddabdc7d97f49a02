// Random shapes and data, from GoogleTest's seed.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include <gtest/gtest.h>

#include "support/spaces.hpp"
#include "support/table.hpp"

/// Call it before InitGoogleTest, which would otherwise take a seed from the clock.
inline void fix_default_seed() {
  if (testing::GTEST_FLAG(random_seed) == 0) testing::GTEST_FLAG(random_seed) = 1;
}

class Draws {
 public:
  explicit Draws(int round) {
    const auto& tests = *testing::UnitTest::GetInstance();
    const std::string name = std::string(tests.current_test_info()->test_suite_name()) +
                             tests.current_test_info()->name() + std::to_string(round);
    note("seed", tests.random_seed());
    note("round", round);
    std::vector<int> words(name.begin(), name.end());
    words.push_back(tests.random_seed());
    std::seed_seq seeds(words.begin(), words.end());
    random_.seed(seeds);
  }

  /// What has been noted, for a failure's message.
  const std::string& notes() const { return notes_; }

  template <class T>
  T note(const char* name, T value) {
    notes_ += std::string(name) + " = " + testing::PrintToString(value) + "; ";
    return value;
  }

  std::int64_t below(std::int64_t end) { return std::int64_t(random_() % std::uint64_t(end)); }
  bool one_in(int count) { return below(count) == 0; }
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  double normal() { return normal_(random_); }
  Layout layout() { return all_layouts[note("layout", below(3))]; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(std::int64_t(choices.size()))];
  }

  /// From 1 to `most`: of any magnitude, often near the top, and often beside a power of two.
  std::int64_t size(const char* name, double most) {
    most = std::max(most, 1.0);
    const double exponent =
        one_in(3) ? std::log2(most) - uniform(0, 1) : uniform(0, std::log2(most));
    const double size = one_in(3) ? std::exp2(std::round(exponent)) + double(below(3) - 1)
                                  : std::exp2(exponent) + 0.5;
    return note(name, std::int64_t(std::clamp(size, 1.0, most)));
  }

  /// Rows of one of the kinds that hurt: far from the origin, clustered, nearly equal, or tied.
  /// They may be huge or tiny, and hold a few values that are not finite.
  template <class T>
  Table<T> points(std::int64_t rows, std::int64_t columns, bool may_be_extreme = true) {
    const std::int64_t kind = note("kind", below(6));
    const double offset = kind == 1 ? std::pow(10, uniform(1, sizeof(T) == 4 ? 5 : 12)) : 0;
    const double spread = kind == 2   ? 1e-2
                          : kind == 3 ? 1e3 * std::numeric_limits<T>::epsilon()
                                      : 1;
    const auto centres = table_from<double>(
        1 + below(9), columns, [&](auto, auto) { return spread < 1 ? normal() : offset; });
    const double scale =
        may_be_extreme && one_in(6)
            ? note("scale", std::pow(10, uniform(-1, 1) * (sizeof(T) == 4 ? 28 : 280)))
            : 1;
    std::int64_t centre = 0;
    Table<T> table = table_from<T>(rows, columns, [&](auto /*i*/, auto k) {
      if (k == 0) centre = below(centres.rows);
      return scale * (kind == 4 ? double(below(3)) : centres(centre, k) + spread * normal());
    });
    if (may_be_extreme && one_in(6)) {
      for (std::int64_t left = note("not finite", 1 + below(3)); left > 0; --left)
        table.values[below(rows * columns)] = T(one_of({nan_value, infinity, -infinity}));
    }
    return table;
  }

 private:
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
  std::string notes_;
};

/// Calls `check(draws)` for so many rounds, and says how the first one that fails was drawn.
template <class Check>
void for_rounds(int rounds, const Check& check) {
  for (int round = 0; round < rounds; ++round) {
    Draws draws(round);
    check(draws);
    ASSERT_FALSE(testing::Test::HasFailure()) << draws.notes();
  }
}

/// How much larger the problems must be for a GPU to take its paths for large ones.
inline constexpr double work_scale = default_is_host ? 1 : 50;
