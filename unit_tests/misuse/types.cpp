// Calls with a wrong type or rank, each of which must be told what to change.
#include <metrikos/metrikos.hpp>

#ifdef METRIKOS_MISUSE
using namespace metrikos;
using Kokkos::View;

struct Nothing {};

const Kokkos::DefaultExecutionSpace on;
const View<float**> matrix;
const View<const float**> read_only;
const View<float*> list;
const View<int**> numbers;

void calls() {
  // refused: pass an execution-space instance or a Context first
  cdist(Nothing{}, matrix, matrix, matrix);
  // refused: transposed: pass a View of rank 2 to 4
  transposed(list);
  // refused: expanded: pass a View of rank 0 to 3
  expanded(View<float****>(), 0);
}

void distances() {
  // refused: cdist: x, y and out must be Views of rank 2, or all of rank 3
  cdist(on, list, matrix, matrix);
  // refused: metrikos: out must not be a View of const
  cdist(on, matrix, matrix, read_only);
  // refused: points must hold float, double, Half, BFloat16, integers or bool
  cdist(on, View<Nothing**>(), matrix, matrix);
  // refused: a metric needs the const members
  cdist(on, matrix, matrix, matrix, Nothing{});
  // refused: give out a floating type
  cdist(on, matrix, matrix, numbers, Manhattan{});
  // refused: BitHamming takes unsigned words
  pdist(on, matrix, list, BitHamming{});
  // refused: pdist: x must be a View of rank 2, and out of rank 1
  pdist(on, matrix, matrix);
  // refused: paired_distances: x and y must be Views of rank 2, and out of rank 1
  paired_distances(on, matrix, matrix, matrix);
  // refused: squareform: pass one View of rank 1 and one of rank 2
  squareform(on, matrix, matrix);
  // refused: distance: pass rank-1 Views or Kokkos::Arrays
  distance(matrix, list, Euclidean{});
  // refused: Periodic: pass a metric that depends on gaps alone
  cdist(on, matrix, matrix, matrix, Periodic{Cosine{}, Box{1}});
  // refused: Weighted: pass a rank-1 View of weights
  cdist(on, matrix, matrix, matrix, Weighted{Euclidean{}, matrix});
  // refused: BitHamming, JensenShannon and Haversine take no weights
  cdist(on, matrix, matrix, matrix, Weighted{Haversine{}, list});
  // refused: Box: pass one, two or three lengths
  Box{1, 2, 3, 4};
}

void neighbors() {
  // refused: indices must hold integers of 32 or 64 bits
  knn(on, matrix, matrix, matrix, matrix);
  // refused: queries and points must be Views of rank 2
  knn(on, list, matrix, numbers, matrix);
  // refused: indices and distances must not be Views of const
  knn_graph(on, matrix, numbers, read_only);
  const NeighborIndex index(on, matrix);
  // refused: To search a NeighborIndex, call its members
  knn(on, matrix, index, numbers, matrix);
  // refused: To search a NeighborIndex, call its members
  radius_graph(on, index, 1.0);
  // refused: To search a NeighborIndex, call its members
  NeighborIndex(on, matrix).rebuild(on, NeighborIndex(on, numbers));
  // refused: Among: pass a KokkosSparse::CrsMatrix
  reduce_pairs(on, matrix, matrix, list, Nothing{}, Sum{}, Among{numbers});
  // refused: NeighborIndex: the points must keep their element type
  NeighborIndex(on, matrix).rebuild(on, numbers);
  // refused: reduce_pairs: f must take (r, i, j)
  reduce_pairs(on, matrix, matrix, list, Nothing{}, Sum{});
  // refused: pair_histogram: counts must hold 64-bit integers
  pair_histogram(on, matrix, View<double*, Kokkos::HostSpace>(), list);
}

void reductions(const Kokkos::TeamPolicy<>::member_type& member) {
  // refused: team::reduce: pass a rank-1 View of numbers
  team::reduce(member, matrix, Sum{});
  // refused: sums and products of integers need a 64-bit or floating out
  reduce(on, View<int*>(), View<int>(), Sum{});
  // refused: this result is real, so give out a floating type
  reduce(on, list, View<int>(), Mean{});
  // refused: take only a mask
  reduce(on, weighted(matrix, list), Max{});
  // refused: a reducer needs the const members
  reduce(on, list, View<float>(), Nothing{});
  // refused: out must be a View with x's axes, less those that are reduced
  reduce(on, matrix, matrix, Sum{}, Axis{0});
  // refused: values and indices come from Min or Max
  reduce(on, matrix, list, View<int*>(), Sum{}, Axis{0});
  // refused: offsets and labels must be rank-1 Views of integers
  reduce(on, list, list, Sum{}, Groups{list});
  // refused: covariance: x and out must have rank 2
  covariance(on, matrix, list);
  // refused: covariance: make mapped weights n by 1
  covariance(on, weighted(matrix, mapped(Add{}, list, list)), matrix);
}

void the_rest() {
  // refused: this operation takes another number of operands
  transform(on, list, list, Add{});
  // refused: transform: an input has a higher rank than out
  transform(on, matrix, list, list, Add{});
  // refused: transform: out must be a View of rank 4 or less that is not const
  transform(on, matrix, read_only, Floor{});
  // refused: mapped: at least one operand must be a View
  reduce(on, mapped(Add{}, 1, 2), Sum{});
  // refused: bounds and coefficients must be rank-2 Views of double
  cubic_cell_moments(on, matrix, matrix, View<double**>(), View<CellStatus*>());
  // refused: pass a View<double**> of moments and a View<CellStatus*>
  cubic_cell_moments(on, View<double**>(), View<double**>(), matrix, View<CellStatus*>());
  Kokkos::Array<double, 34> too_many;
  // refused: pass an Array of 1 to 33 moments
  cubic_cell_moments(CubicCell{}, too_many);
}
#endif
