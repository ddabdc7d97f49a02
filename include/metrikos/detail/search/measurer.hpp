#pragma once

#include <metrikos/detail/pairs/measure.hpp>
#include <metrikos/detail/search/candidate.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Measures one pair at a time.
template <class T, class Formula>
struct Measurer {
  using Distance = searched_t<T, Formula>;

  Matrix<const T> x;
  Matrix<const T> y;
  Formula formula;

  METRIKOS_INLINE Distance operator()(Index i, Index j) const {
    return Distance(measure<T>(formula, WideRow<T>(x.row(i)), WideRow<T>(y.row(j)), x.columns));
  }

  METRIKOS_INLINE Candidate candidate(Index i, Index j) const { return {key_of((*this)(i, j)), j}; }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
