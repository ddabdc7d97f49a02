// Brings rows to unit norm or unit sum. The order of each sum follows from the row's length alone,
// so equal rows stay equal in any layout or company.
#pragma once

#include <cmath>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/backend/squad.hpp>
#include <metrikos/metrics/normalised.hpp>
#include <metrikos/metrics/weighted.hpp>
#include <metrikos/reducers/arithmetic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A row's terms take turns at so many partial sums, which then join in a tree. A thread and a
/// squad of that size get the same bits.
inline constexpr int row_partials = 8;

template <class T, class Term>
METRIKOS_INLINE double sum_along(const Squad& squad, Index d, const Term& term) {
  if (squad.size() > 1) {
    LongSum<T> own{};
    METRIKOS_DEVICE_UNROLL(8)
    for (Index k = squad.lane(); k < d; k += squad.size()) own.add(term(k));
    return squad.merged(own.value(), Plus{});
  }
  LongSum<T> partials[row_partials]{};
  Index first = 0;
  for (; first + row_partials <= d; first += row_partials) {
    METRIKOS_UNROLL
    for (int own = 0; own < row_partials; ++own) partials[own].add(term(first + own));
  }
  double sums[row_partials];
  METRIKOS_UNROLL
  for (int own = 0; own < row_partials; ++own) {
    if (first + own < d) partials[own].add(term(first + own));
    sums[own] = partials[own].value();
  }
  return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

/// The greatest `word(k)`.
template <class Word>
METRIKOS_INLINE std::uint32_t greatest_along(const Squad& squad, Index d, const Word& word) {
  std::uint32_t greatest = 0;
  METRIKOS_DEVICE_UNROLL(8)
  for (Index k = squad.lane(); k < d; k += squad.size())
    greatest = Greater{}(greatest, std::uint32_t(word(k)));
  return squad.merged(greatest, Greater{});
}

/// The power of two that brings the largest `number(k)` near 1.
template <class Number>
METRIKOS_INLINE double scale_along(const Squad& squad, Index d, const Number& number) {
  const auto magnitude = [&](Index k) { return high_word(std::fabs(number(k))); };
  const std::uint32_t largest = greatest_along(squad, d, magnitude);
  return reciprocal_power_of_two(clamp(from_high_word<double>(largest), 0x1p-1022, 0x1p1020));
}

/// A row whose operator[] gives its normalised coordinates, each times the root of its weight.
template <class T, class Rule, class Row>
class NormalisedRow {
  using Element = std::decay_t<decltype(std::declval<Row>()[0])>;
  static constexpr bool is_weighted = !std::is_same_v<decltype(Rule::weights), NoWeights>;

 public:
  METRIKOS_INLINE NormalisedRow(const Rule& rule, const Row& row, Index d,
                                const Squad& squad = Squad(1, 0))
      : rule_(rule), row_(row) {
    const auto sum_of = [&](const auto& term) { return sum_along<T>(squad, d, term); };
    const bool is_extreme = has_extreme_weight(squad, d);

    if constexpr (std::is_same_v<Element, double>) {  // Any other type's squares fit a double.
      unit_ = scale_along(squad, d, [&](Index k) { return weight(k) > 0 ? row_[k] : 0; });
      // A far smaller value may have a far larger weight, and needs room below.
      if (is_extreme) unit_ = Lesser{}(unit_, 0x1p542) * 0x1p480;
    }
    if constexpr (Rule::kind == Normalisation::centred_unit_norm) {
      // Each pass finds what the last one's rounding left, and a constant row comes to exactly 0.
      const auto weight_of = [&](Index k) { return weight(k); };
      const double scale = is_extreme ? scale_along(squad, d, weight_of) : 1;
      const auto share = [&](Index k) { return scaled(weight(k), scale); };
      const double count = is_weighted ? sum_of(share) : double(d);
      METRIKOS_DEVICE_UNROLL(1)
      for (int pass = 0; pass < (is_weighted ? 3 : 2); ++pass) {
        origin_ += mean_;
        mean_ = 0;
        mean_ = sum_of([&](Index k) { return rounded_product(share(k), deviation(k)); }) / count;
      }
    }
    if constexpr (Rule::kind == Normalisation::unit_sum) {
      factor_ = 1 / sum_of([&](Index k) { return deviation(k); });
    } else {
      const auto rooted_of = [&](Index k) { return rooted(k); };
      const double scale = is_extreme ? scale_along(squad, d, rooted_of) : 1;
      const auto square = [&](Index k) {
        const double term = scaled(rooted(k), scale);
        return rounded_product(term, term);
      };
      factor_ = scale / std::sqrt(sum_of(square));
    }
  }

  METRIKOS_INLINE T operator[](Index k) const { return T(rounded_product(rooted(k), factor_)); }

 private:
  static constexpr bool has_double_weights =
      std::is_same_v<decltype(Rule::weights), Vector<const double>>;

  /// Whether the sums need scales of their own. No other type of weight can take them out of range.
  METRIKOS_INLINE bool has_extreme_weight([[maybe_unused]] const Squad& squad,
                                          [[maybe_unused]] Index d) const {
    if constexpr (has_double_weights) {
      const auto is_extreme = [&](Index k) {
        const double own = rule_.weights[k];
        return (own > 0x1p200) | ((own > 0) & (own < 0x1p-200));
      };
      return greatest_along(squad, d, is_extreme) != 0;
    } else {
      return false;
    }
  }

  static METRIKOS_INLINE double scaled(double value, double scale) {
    return has_double_weights ? rounded_product(value, scale) : value;
  }

  METRIKOS_INLINE double weight([[maybe_unused]] Index k) const {
    if constexpr (is_weighted) {
      return weight_at<double>(rule_.weights, k);
    } else {
      return 1;
    }
  }

  METRIKOS_INLINE double deviation(Index k) const {
    const auto value = double(number_t<Element>(row_[k]));
    if (weight(k) == 0) return value * 0;  // However large it is.
    if constexpr (Rule::kind != Normalisation::centred_unit_norm) return value * unit_;
    return (value * unit_ - origin_) - mean_;
  }

  METRIKOS_INLINE double rooted(Index k) const {
    return is_weighted ? deviation(k) * std::sqrt(weight(k)) : deviation(k);
  }

  const Rule& rule_;
  Row row_;
  double unit_ = 1;
  double origin_ = 0;
  double mean_ = 0;
  double factor_ = 1;
};

/// Whether a row's sums may be shared in any way, or must have the bits that `distance` gets.
enum class RowSums { shared, in_order };

template <class T, class Rule, class Element>
struct Normalise {
  Rule rule;
  Stack<const Element> from;
  T* to;

  KOKKOS_FUNCTION void operator()(Index number, const Squad& squad) const {
    const Index d = from.first.columns;
    const Index batch = from.count == 1 ? 0 : number / from.first.rows;
    NormalisedRow<T, Rule, Vector<const Element>> row(
        rule, from[batch].row(number - batch * from.first.rows), d, squad);
    T* const own = to + number * d;
    METRIKOS_DEVICE_UNROLL(8)
    for (Index k = squad.lane(); k < d; k += squad.size()) own[k] = row[k];
  }
};

/// A normalised copy that lasts as long as the call.
template <class T, RowSums Sums, class Space, class Rule, class Element>
Stack<const T> normalised(Call<Space>& call, const Stack<const Element>& points, const Rule& rule) {
  const Index rows = points.count * points.first.rows;
  const Index d = points.first.columns;
  T* const to = call.template temporary<T>(rows * d, "normalised");
  const Index lanes = Sums == RowSums::shared ? ceil_div<Index>(d, 8) : d > 16 ? row_partials : 1;
  for_each_by_squad(call.label("normalise"), call.space(), {rows}, lanes,
                    Normalise<T, Rule, Element>{rule, points, to}, light_grain / (d + 8));
  return {{to, points.first.rows, d, d, 1}, points.count, points.first.rows * d};
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
