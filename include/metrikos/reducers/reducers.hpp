// The built-in reducers. docs/reductions.md says what each gives.
#pragma once

#include <metrikos/core/elements.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

struct Sum {};
struct Product {};

/// A sum whose bits depend only on the values: not on their order, nor on the back end.
struct ReproducibleSum {};

struct Mean {};

/// The sum of squared deviations from the mean, over count - ddof.
struct Variance {
  Variance() = default;
  METRIKOS_INLINE constexpr explicit Variance(detail::Parameter lost) : ddof(lost.value) {}

  double ddof = 0;
};

struct StdDev {
  StdDev() = default;
  METRIKOS_INLINE constexpr explicit StdDev(detail::Parameter lost) : ddof(lost.value) {}

  double ddof = 0;
};

/// Gives a Summary.
struct Describe {};

struct Min {};
struct Max {};
struct ArgMin {};
struct ArgMax {};

/// (Σ|x|^p)^(1/p), for any p > 0 or infinity.
struct Norm {
  Norm() = default;
  METRIKOS_INLINE constexpr explicit Norm(detail::Parameter power) : p(power.value) {}

  double p = 2;
};

struct LogSumExp {};
struct CountNonzero {};
struct All {};
struct Any {};

/// `reducer`, over the values that are not NaN.
template <class Reducer>
struct SkipNaN {
  SkipNaN() = default;
  METRIKOS_INLINE constexpr explicit SkipNaN(const Reducer& inner) : reducer(inner) {}

  Reducer reducer{};
};

}  // namespace metrikos
METRIKOS_IEEE_END
