// Brings rows to unit norm or unit sum. The order of each sum follows from the row's length alone,
// so equal rows stay equal in any layout or company.
#pragma once

#include <cmath>

#include <metrikos/core/call.hpp>
#include <metrikos/metrics/normalised.hpp>
#include <metrikos/metrics/weighted.hpp>
#include <metrikos/reducers/arithmetic.hpp>

namespace metrikos::detail {

/// One thread takes a whole row.
struct OneLane {
  static constexpr int count = 1;

  template <class OfLane>
  METRIKOS_INLINE double sum(const OfLane& of_lane) const {
    return of_lane(0);
  }

  template <class OfLane>
  METRIKOS_INLINE double max(const OfLane& of_lane) const {
    return of_lane(0);
  }
};

/// A thread's vector lanes take turns along a row.
template <class Team>
struct VectorLanes {
  const Team& team;
  int count;

  template <class OfLane>
  METRIKOS_INLINE double sum(const OfLane& of_lane) const {
    double total = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, count),
        [&](int lane, double& own) { own += of_lane(lane); }, total);
    return total;
  }

  template <class OfLane>
  METRIKOS_INLINE double max(const OfLane& of_lane) const {
    double largest = 0;
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, count),
        [&](int lane, double& own) { own = Greater{}(own, of_lane(lane)); },
        Kokkos::Max<double>(largest));
    return largest;
  }
};

/// A row whose operator[] gives its normalised coordinates, each times the root of its weight.
template <class T, class Rule, class Row>
class NormalisedRow {
  using Element = std::decay_t<decltype(std::declval<Row>()[0])>;
  static constexpr bool is_weighted = !std::is_same_v<decltype(Rule::weights), NoWeights>;

 public:
  template <class Lanes>
  METRIKOS_INLINE NormalisedRow(const Rule& rule, const Row& row, Index d, const Lanes& lanes)
      : rule_(rule), row_(row) {
    const auto sum_of = [&](const auto& term) {
      return lanes.sum([&](int lane) {
        LongSum<T> sum{};
        METRIKOS_DEVICE_UNROLL(8)
        for (Index k = lane; k < d; k += lanes.count) sum.add(term(k));
        return sum.value();
      });
    };

    if constexpr (std::is_same_v<Element, double>) {  // Any other type's squares fit a double.
      const double largest = lanes.max([&](int lane) {
        double own = 0;
        METRIKOS_DEVICE_UNROLL(8)
        for (Index k = lane; k < d; k += lanes.count)
          own = weight(k) > 0 ? Greater{}(own, std::fabs(row_[k])) : own;
        return own;
      });
      unit_ = reciprocal_power_of_two(clamp(largest, 0x1p-1022, 0x1p1020));
    }
    if constexpr (Rule::kind == Normalisation::centred_unit_norm) {
      // Each pass finds what the last one's rounding left, and a constant row comes to exactly 0.
      const double count = is_weighted ? sum_of([&](Index k) { return weight(k); }) : double(d);
      METRIKOS_DEVICE_UNROLL(1)
      for (int pass = 0; pass < (is_weighted ? 3 : 2); ++pass) {
        origin_ += mean_;
        mean_ = 0;
        mean_ = sum_of([&](Index k) { return rounded_product(weight(k), deviation(k)); }) / count;
      }
    }
    if constexpr (Rule::kind == Normalisation::unit_sum) {
      factor_ = 1 / sum_of([&](Index k) { return deviation(k); });
    } else {
      factor_ =
          1 / std::sqrt(sum_of([&](Index k) { return rounded_product(rooted(k), rooted(k)); }));
    }
  }

  METRIKOS_INLINE T operator[](Index k) const { return T(rounded_product(rooted(k), factor_)); }

 private:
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

/// Whether a row's sums are shared between lanes, or taken in the order in which `distance` does.
enum class RowSums { shared, in_order };

template <class T, RowSums Sums, class Rule, class Element>
struct NormaliseKernel {
  Rule rule;
  Stack<const Element> from;
  T* to;
  int lanes;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const Index d = from.first.columns;
    const Index stride = Index(team.league_size()) * team.team_size();
    for (Index number = Index(team.league_rank()) * team.team_size() + team.team_rank();
         number < from.count * from.first.rows; number += stride) {
      const Index batch = from.count == 1 ? 0 : number / from.first.rows;
      const NormalisedRow<T, Rule, Vector<const Element>> row(
          rule, from[batch].row(number - batch * from.first.rows), d, summing_lanes(team));
      T* const own = to + number * d;
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, lanes), [&](int lane) {
        METRIKOS_DEVICE_UNROLL(8)
        for (Index k = lane; k < d; k += lanes) own[k] = row[k];
      });
    }
  }

 private:
  template <class Team>
  METRIKOS_INLINE auto summing_lanes([[maybe_unused]] const Team& team) const {
    if constexpr (Sums == RowSums::shared) {
      return VectorLanes<Team>{team, lanes};
    } else {
      return OneLane{};
    }
  }
};

/// A normalised copy that lasts as long as the call.
template <class T, RowSums Sums, class Space, class Rule, class Element>
Stack<const T> normalised(Call<Space>& call, const Stack<const Element>& points, const Rule& rule) {
  const Index rows = points.count * points.first.rows;
  const Index d = points.first.columns;
  T* const to = call.template temporary<T>(rows * d, "normalised");
  int lanes = 1;
  while (!is_host_space<Space> && lanes < (Sums == RowSums::shared ? 32 : 8) && 8 * lanes < d)
    lanes *= 2;
  const int threads = is_host_space<Space> ? 1 : 128 / lanes;
  const Kokkos::TeamPolicy<Space> policy(
      call.space(), int(std::min<Index>(ceil_div<Index>(rows, threads), 1 << 30)), threads, lanes);
  Kokkos::parallel_for(call.label("normalise"), light_weight(policy),
                       NormaliseKernel<T, Sums, Rule, Element>{rule, points, to, lanes});
  return {{to, points.first.rows, d, d, 1}, points.count, points.first.rows * d};
}

}  // namespace metrikos::detail
