// The steps of a covariance, before and after the products of the centred columns.
#pragma once

#include <algorithm>
#include <cmath>

#include <metrikos/detail/backend/divisor.hpp>
#include <metrikos/detail/reduce/sources.hpp>
#include <metrikos/reducers/moments.hpp>
#include <metrikos/reducers/weighted_moments.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The exponent of the unit of a centred column: the root of that of its squares.
METRIKOS_INLINE int centred_unit(const Moments<2>& of_column) {
  return WideMoments<2>{of_column}.unit_of_sum(2) / 2;
}

/// Gives each value less its column's mean, times the root of its weight, in the column's unit.
template <class Source>
struct Centring {
  Source source;
  SourceOffsets<Source> row_step;
  SourceOffsets<Source> column_step;
  Index rows;
  Divisor columns;
  const Moments<2>* moments;

  METRIKOS_INLINE auto item_at(Index i, Index j) const {
    return source.load(row_step.times(i).plus(j, column_step).of);
  }

  static METRIKOS_INLINE double deviation(item_t<Source> item, const Moments<2>& of_column) {
    if constexpr (is_weighted<decltype(item)>) {
      const double root = std::sqrt(double(item.weight));
      const int shift = of_column.exponent - centred_unit(of_column);
      // With a spread shift, the unit is that of the mean, which a light value may be far above.
      if (of_column.spread_shift != 0 && (of_column.exponent < 0 || shift < -600 || shift > 600))
        return item.counts() ? wide_deviation(of_column, item.value(), root) : 0;
      return select(item.counts(),
                    of_column.deviation_of(item.value()) * root * power_of_two(shift), 0.0);
    } else {
      return select(item.counts(), of_column.deviation_of(item.value()), 0.0);
    }
  }

  template <class Value>
  static KOKKOS_FUNCTION __attribute__((noinline)) double wide_deviation(Moments<2> of_column,
                                                                         Value value, double root) {
    const Value excess = excess_bits(value);
    return (WideMoments<2>{of_column}.deviation_of(double(value - excess), int(excess)) * root)
        .rounded(centred_unit(of_column));
  }
};

/// An iteration takes a few rows of one column, so that a GPU's loads overlap.
template <class Source>
struct CentreKernel {
  static constexpr int rows_at_once = 4;

  Centring<Source> centring;
  Index padded_rows;  // Those past the source's are zero.
  double* centred;

  METRIKOS_INLINE Index rows_apart() const { return ceil_div<Index>(padded_rows, rows_at_once); }

  KOKKOS_FUNCTION void operator()(Index iteration) const {
    const auto [first, j] = centring.columns.divide(iteration);
    item_t<Source> items[rows_at_once];
    METRIKOS_UNROLL
    for (int turn = 0; turn < rows_at_once; ++turn)
      items[turn] = centring.item_at(Lesser{}(first + turn * rows_apart(), centring.rows - 1), j);
    const Moments<2> of_column = centring.moments[j];
    METRIKOS_UNROLL
    for (int turn = 0; turn < rows_at_once; ++turn) {
      const Index i = first + turn * rows_apart();
      if (i < padded_rows)
        centred[i * centring.columns.value() + j] =
            i < centring.rows ? centring.deviation(items[turn], of_column) : 0;
    }
  }
};

/// On the host, a few columns are centred in the cache and need no copy. An iteration writes the
/// upper triangle of the products of one chunk of rows.
template <class Source>
struct NarrowProductsKernel {
  static constexpr int widest = 32;
  static constexpr int batch = 192;

  Centring<Source> centre;
  Index chunk_rows;
  double* products;

  METRIKOS_HOST_KERNEL void operator()(Index chunk) const {
    const auto d = int(centre.columns.value());
    Compensated sums[widest][widest];
    for (int j = 0; j < d; ++j) std::fill_n(sums[j], d, Compensated{});
    const Index end = std::min((chunk + 1) * chunk_rows, centre.rows);
    for (Index first = chunk * chunk_rows; first < end; first += batch) {
      const auto count = int(std::min<Index>(end - first, batch));
      double columns[widest][batch + 8];
      for (int j = 0; j < d; ++j) {
        Moments<2> of_column = centre.moments[j];
        for (int i = 0; i < count; ++i)
          columns[j][i] = centre.deviation(centre.item_at(first + i, j), of_column);
        for (int k = 0; k <= j; ++k) {
          const auto product = [&](int i) { return columns[k][i] * columns[j][i]; };
          sums[k][j].add(streamed_sum<double>(count, product));
        }
      }
    }
    for (int e = 0; e < d * d; ++e) products[chunk * d * d + e] = sums[e / d][e % d].value();
  }
};

struct CovarianceSum {
  const double* products;  // d × d; only the upper triangle is read, so the result is symmetric.
  const Moments<2>* moments;
  Index columns;
  double ddof;

  METRIKOS_INLINE double operator()(Index i, Index j) const {
    const double sum = products[Lesser{}(i, j) * columns + Greater{}(i, j)];
    if (!moments[i].has_one_unit() || !moments[j].has_one_unit()) {
      // Columns can round their total weights differently, so both triangles take the same one.
      const Wide wide(sum, centred_unit(moments[i]) + centred_unit(moments[j]));
      return WideMoments<2>{moments[Lesser{}(i, j)]}.averaged(wide, ddof).rounded();
    }
    const double count = moments[i].count.value();
    if (!(count > 0 && count > ddof)) return Float<double>::nan;
    return times_power_of_two(sum / (count - ddof), moments[i].exponent + moments[j].exponent);
  }
};

template <class Out>
struct CovarianceKernel {
  CovarianceSum covariance;
  Matrix<Out> out;

  KOKKOS_FUNCTION void operator()(Index element) const {
    const Index i = element / out.columns;
    const Index j = element - i * out.columns;
    out(i, j) = Out(covariance(i, j));
  }
};

/// The source of the products of two elements of one array.
struct ElementProducts {
  static constexpr int operands = 2;
  const double* data;

  METRIKOS_INLINE Item<double> load(const Index* offsets) const {
    return {data[offsets[0]] * data[offsets[1]]};
  }
};

/// The pairs engine's formula for a matrix product.
struct DotProduct {
  METRIKOS_INLINE void step(double& state, double u, double v) const {
    state = multiply_add(u, v, state);
  }
  METRIKOS_INLINE void merge(double& state, double other) const { state += other; }
  METRIKOS_INLINE double finish(double state, Index /*d*/) const { return state; }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
