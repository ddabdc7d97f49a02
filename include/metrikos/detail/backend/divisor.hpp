#pragma once

#include <algorithm>
#include <cstdint>

#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A positive number that many threads divide by. A GPU has no instruction for that, so it
/// multiplies by a reciprocal.
class Divisor {
 public:
  struct Result {
    std::int64_t quotient;
    std::int64_t rest;
  };

  explicit Divisor(std::int64_t value = 1)
      : value_(value), reciprocal_(~std::uint64_t{0} / std::uint64_t(value)) {}

  METRIKOS_INLINE std::int64_t value() const { return value_; }

  /// For a dividend that is not negative.
  METRIKOS_INLINE Result divide(std::int64_t dividend) const {
    __extension__ using Product = unsigned __int128;
    const auto low = std::int64_t(Product(std::uint64_t(dividend)) * reciprocal_ >> 64);
    const std::int64_t rest = dividend - low * value_;
    return rest < value_ ? Result{low, rest} : Result{low + 1, rest - value_};
  }

  /// Calls `visit(quotient, first rest, end rest)` for the runs of the dividends from `first` to
  /// `end`.
  template <class Visit>
  void for_runs(std::int64_t first, std::int64_t end, const Visit& visit) const {
    for (Result place = divide(first); first < end; place = {place.quotient + 1, 0}) {
      const std::int64_t count = std::min(end - first, value_ - place.rest);
      visit(place.quotient, place.rest, place.rest + count);
      first += count;
    }
  }

 private:
  std::int64_t value_;
  std::uint64_t reciprocal_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
