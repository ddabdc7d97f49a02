#pragma once

#include <vector>

#include <metrikos/detail/primitives/zero.hpp>
#include <metrikos/detail/ranks/blocks.hpp>
#include <metrikos/detail/ranks/graph.hpp>
#include <metrikos/detail/ranks/halo.hpp>
#include <metrikos/mpi/arguments.hpp>
#include <metrikos/neighbors/radius.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace mpi {

/// Row i lists the neighbours of this rank's point i by ascending global index.
template <class T, class Device = Kokkos::DefaultExecutionSpace::device_type>
using NeighborGraph = KokkosSparse::CrsMatrix<T, std::int64_t, Device, void, std::size_t>;

}  // namespace mpi

namespace detail {

/// One rank's part in finding each point's neighbours among all the ranks' points.
template <class Space, class Element, class Metric>
class GraphAcross {
  using Out = typename SearchArithmetic<Metric, Element, Element, float>::Real;

 public:
  using Graph = mpi::NeighborGraph<Out, typename Space::device_type>;

  GraphAcross(Call<Space>& call, Agreement& ranks, const Searched<Element, Metric>& own,
              const Radii& radii)
      : call_(call), ranks_(ranks), own_(own.points), metric_(own.metric), radii_(radii) {}

  Graph run() {
    if (const auto geometry = geometry_of<Element, Element, float>(metric_, own_.columns)) {
      if (const auto halo =
              halo_for(call_, ranks_, *geometry, own_, radii_, own_, HaloOf::all_ranks)) {
        search_halo(*halo);
        return graph_;
      }
    }
    search_blocks();
    return graph_;
  }

 private:
  using Entries = Kokkos::View<LooseEntry<Out>*, typename Space::memory_space>;

  struct Piece {
    Entries entries;
    Index first_column;
  };

  void open(const std::size_t* offsets, Index entries) {
    const auto fresh = [&](auto view, Index count) {
      return allocate_uninitialized<typename decltype(view)::non_const_type>(call_.space(),
                                                                             graph_label, count);
    };
    const auto row_map = fresh(graph_.graph.row_map, own_.rows + 1);
    run_range(call_.label("row_map"), call_.space(), own_.rows + 1,
              CopyOffsetsKernel{offsets, row_map.data()});
    graph_ = Graph(graph_label, own_.rows, ranks_.points().total(), entries,
                   fresh(graph_.values, entries), row_map, fresh(graph_.graph.entries, entries));
  }

  void search(Call<Space>& step, const Matrix<const Element>& x, const Matrix<const Element>& y,
              const Radii& radii, bool leaves_out_self, const OpenGraph<Out>& opened) const {
    const OpenGraph<Out> guarded = [&](const std::size_t* offsets, Index entries) {
      return allocating_graph(step, entries, [&] { return opened(offsets, entries); });
    };
    with_search<Out>(step, x, Searched<Element, Metric>{y, metric_},
                     [&](const auto& rows, const auto& points, const auto& formula) {
                       fill_graph(step, tuning::search_on(step.space()), rows, points, formula,
                                  radii, leaves_out_self, guarded);
                     });
  }

  /// The other ranks' points have empty rows, so the entries are already this rank's.
  void search_halo(const Halo<Element>& halo) {
    if (own_.rows == 0) return open(nullptr, 0);
    auto* const each = call_.template temporary<Radius>(halo.points.rows, "radii");
    run_range(call_.label("radii"), call_.space(), halo.points.rows,
              HaloRadiiKernel{radii_, halo.first_own, own_.rows, each});
    std::int32_t* places = nullptr;
    search(call_, halo.points, halo.points, {{}, each}, true,
           [&](const std::size_t* offsets, Index entries) {
             open(offsets + halo.first_own, entries);
             places = call_.template temporary<std::int32_t>(entries, "columns");
             return GraphEntries<Out>{places, graph_.values.data()};
           });
    run_range(call_.label("columns"), call_.space(), Index(graph_.nnz()),
              GlobalColumnsKernel{places, halo.indices, graph_.graph.entries.data()});
  }

  void search_blocks() {
    const Index n = own_.rows;
    auto* const lower = call_.template temporary<std::size_t>(2 * n + 1, "sizes");
    std::size_t* const upper = lower + n;
    set_to_zero(call_, Vector<std::size_t>{lower, 2 * n, 1});
    std::vector<Piece> pieces;
    const auto take = [&](const Matrix<const Element>& block, Index first) {
      if (n > 0) pieces.push_back(piece_of(block, first, first < ranks_.first() ? lower : upper));
    };
    for_each_block(
        call_, ranks_, own_, if_it_has_queries(ranks_), [&] { take(own_, ranks_.first()); }, take);
    assemble(pieces, lower, upper);
  }

  void assemble(const std::vector<Piece>& pieces, const std::size_t* lower, std::size_t* upper) {
    const Index n = own_.rows;
    run_range(call_.label("sizes"), call_.space(), n, RowSizesKernel{lower, upper});
    counts_to_offsets(call_, upper, n);
    Index entries = 0;
    for (const Piece& piece : pieces) entries += Index(piece.entries.size());
    allocating_graph(call_, entries, [&] { open(upper, entries); });
    for (const Piece& piece : pieces) {
      run_range(call_.label("place"), call_.space(), Index(piece.entries.size()),
                PlaceEntriesKernel<Out>{piece.entries.data(), piece.first_column, upper,
                                        piece.first_column < ranks_.first() ? nullptr : lower,
                                        graph_.graph.entries.data(), graph_.values.data()});
    }
    fence(call_.space(), call_.label("pieces"));
  }

  Piece piece_of(const Matrix<const Element>& block, Index first, std::size_t* part_sizes) const {
    Call<Space> step(call_.function(), call_);
    Piece piece{{}, first};
    SetEntriesAside<Out> aside{};
    search(step, own_, block, radii_, first == ranks_.first(),
           [&](const std::size_t* offsets, Index entries) {
             const GraphEntries<Out> room{step.template temporary<std::int32_t>(entries, "columns"),
                                          step.template temporary<Out>(entries, "values")};
             piece.entries = allocate_uninitialized<Entries>(step.space(), graph_label, entries);
             aside = {offsets, room.columns, room.values, part_sizes, piece.entries.data()};
             return room;
           });
    for_each_by_squad(step.label("aside"), step.space(), {own_.rows},
                      Index(piece.entries.size()) / own_.rows, aside);
    return piece;
  }

  Call<Space>& call_;
  Agreement& ranks_;
  Matrix<const Element> own_;
  const Metric& metric_;
  Radii radii_;
  Graph graph_;
};

}  // namespace detail

namespace mpi {

/// Returns the graph of all the ranks' points that are at most `radius` from each of this rank's.
/// The radius is a number, or a View with one for each of this rank's points.
template <class On, class Points, class Radius, class Metric = Euclidean>
auto radius_graph(MPI_Comm comm, const On& on, const Points& points, const Radius& radius,
                  const Metric& metric = {}) {
  using namespace detail;
  static_assert(are_point_sets<Points>());
  using Element = element_t<Points>;
  Call<space_t<On>> call("mpi::radius_graph", on);
  Agreement ranks(comm, call.function());
  typename GraphAcross<space_t<On>, Element, Metric>::Graph graph;
  ranks.guarding([&] {
    const Searched<Element, Metric> own{checked_points(call, "points", points, no_outputs), metric};
    const Index n = own.points.rows;
    check_search<float>(call, own.points, own, no_outputs);
    call.require(n <= INT32_MAX, "a rank's ", n, " points are too many for 32-bit row numbers");
    const Radii radii = checked_radii(call, metric, radius, n, no_outputs);
    add_measuring<Element, Element, Element>(call, ranks, own.points.columns, metric);
    ranks.add_term("radius", radii.of_all.value);
    ranks.conclude(n, n);
    graph = GraphAcross<space_t<On>, Element, Metric>(call, ranks, own, radii).run();
  });
  return graph;
}

}  // namespace mpi
}  // namespace metrikos
METRIKOS_IEEE_END
