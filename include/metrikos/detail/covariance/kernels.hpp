// The steps of a covariance, before and after the products of the centred columns.
#pragma once

#include <cmath>

#include <metrikos/detail/reduce/sources.hpp>
#include <metrikos/reducers/moments.hpp>

namespace metrikos::detail {

/// Writes each value less its column's mean, in the column's unit, times the root of its weight.
template <class Source>
struct CentreKernel {
  Source source;
  SourceOffsets<Source> row_step;
  SourceOffsets<Source> column_step;
  Index rows;  // Those past this are padding.
  Index columns;
  const Moments<2>* moments;
  double* centred;

  KOKKOS_FUNCTION void operator()(Index element) const {
    const Index i = element / columns;
    const Index j = element - i * columns;
    centred[element] = i < rows ? deviation(i, j) : 0;
  }

 private:
  METRIKOS_INLINE double deviation(Index i, Index j) const {
    const auto item = source.load(row_step.times(i).plus(j, column_step).of);
    if (!item.counts()) return 0;
    return moments[j].deviation_of(item.value()) * std::sqrt(item.weigh(1.0));
  }
};

struct CovarianceSum {
  const double* products;  // d × d; only the upper triangle is read, so the result is symmetric.
  const Moments<2>* moments;
  Index columns;
  double ddof;

  METRIKOS_INLINE double operator()(Index i, Index j) const {
    const double count = moments[i].count.value();
    if (!(count > 0 && count > ddof)) return Float<double>::nan;
    const double sum = products[Lesser{}(i, j) * columns + Greater{}(i, j)];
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
