// Logic, closeness and clipping, and an adaptor that swaps operands.
#pragma once

#include <cmath>

#include <metrikos/core/checks.hpp>
#include <metrikos/ops/arithmetic.hpp>
#include <metrikos/ops/promotion.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

// Whatever is not zero is true, NaN included.

struct LogicalAnd : detail::Operation<LogicalAnd, detail::Integers::ignore_output> {
  template <class T>
  static METRIKOS_INLINE bool apply(T a, T b) {
    return (a != 0) & (b != 0);
  }
};

struct LogicalOr : detail::Operation<LogicalOr, detail::Integers::ignore_output> {
  template <class T>
  static METRIKOS_INLINE bool apply(T a, T b) {
    return (a != 0) | (b != 0);
  }
};

struct LogicalXor : detail::Operation<LogicalXor, detail::Integers::ignore_output> {
  template <class T>
  static METRIKOS_INLINE bool apply(T a, T b) {
    return (a != 0) != (b != 0);
  }
};

struct LogicalNot : detail::Operation<LogicalNot, detail::Integers::ignore_output> {
  template <class T>
  static METRIKOS_INLINE bool apply(T a) {
    return a == 0;
  }
};

/// |a - b| ≤ max(relative * max(|a|, |b|), absolute). An infinity is close only to itself.
struct IsClose : detail::Operation<IsClose, detail::Integers::ignore_output> {
  IsClose() = default;
  METRIKOS_INLINE constexpr explicit IsClose(detail::Parameter share,
                                             detail::Parameter distance = 1e-8)
      : relative(share.value), absolute(distance.value) {}

  double relative = 1e-5;
  double absolute = 1e-8;

  template <class T>
  METRIKOS_INLINE bool apply(T a, T b) const {
    if constexpr (detail::is_whole<T>) {
      const auto gap = detail::wrapping(a < b ? b : a) - detail::wrapping(a < b ? a : b);
      return is_within(double(gap), double(a), double(b));
    } else {
      // Halves keep a gap finite that would overflow.
      const double scale = sizeof(T) == 8 ? detail::select(std::isinf(a - b), 0.5, 1.0) : 1;
      const double gap = std::fabs(scale * a - scale * b);
      const bool is_finite = std::isfinite(gap);
      return (a == b) | (is_within(gap, scale * a, scale * b) & is_finite);
    }
  }

 private:
  METRIKOS_INLINE bool is_within(double gap, double a, double b) const {
    return (gap <= absolute) | (gap <= relative * std::fabs(a)) | (gap <= relative * std::fabs(b));
  }
};

/// The nearest value in [low, high]. NaN stays NaN.
template <class Low, class High>
struct Clip : detail::Operation<Clip<Low, High>, detail::Integers::ignore_output> {
  static_assert(detail::is_element<detail::canonical_t<Low>> &&
                    detail::is_element<detail::canonical_t<High>>,
                "metrikos::Clip: the bounds must be numbers");

  METRIKOS_INLINE constexpr Clip(Low least, High greatest) : low(least), high(greatest) {}

  Low low;
  High high;

  template <class T>
  METRIKOS_INLINE auto apply(T a) const {
    using Common = detail::promoted_t<T, Low, High>;
    const Common raised = Common(a) < Common(low) ? Common(low) : Common(a);
    return Common(high) < raised ? Common(high) : raised;
  }
};

/// `op`, with its two operands swapped.
template <class Op>
struct Reversed {
  using built_in = Reversed;

  Reversed() = default;
  METRIKOS_INLINE constexpr explicit Reversed(const Op& forward) : op(forward) {}

  Op op{};

  template <class Out, class A, class B>
  METRIKOS_INLINE auto into(const A& a, const B& b) const {
    return detail::evaluate<Out>(op, b, a);
  }

  template <class A, class B>
  METRIKOS_INLINE auto operator()(const A& a, const B& b) const {
    return op(b, a);
  }
};

/// Reversing twice is no copy.
template <class Op>
Reversed(Reversed<Op>) -> Reversed<Reversed<Op>>;

namespace detail {

template <class Op>
void check_op(const Checks& /*checks*/, const Op& /*op*/) {}

inline void check_op(const Checks& checks, const IsClose& op) {
  checks.require(op.relative >= 0 && op.absolute >= 0, "IsClose's tolerances are ", op.relative,
                 " and ", op.absolute, " but must be 0 or more");
}

template <class Low, class High>
void check_op(const Checks& checks, const Clip<Low, High>& op) {
  using Common = promoted_t<Low, High>;
  checks.require(Common(op.low) <= Common(op.high), "Clip's low is ", +op.low, " and its high ",
                 +op.high, ", but low must not exceed high");
}

template <class Op>
void check_op(const Checks& checks, const Reversed<Op>& reversed) {
  check_op(checks, reversed.op);
}

}  // namespace detail
}  // namespace metrikos
METRIKOS_IEEE_END
