#pragma once

#include <any>
#include <memory>
#include <optional>

#include <metrikos/config.hpp>
#include <metrikos/core/shared_workspace.hpp>
#include <metrikos/neighbors/knn.hpp>

#ifdef METRIKOS_ENABLE_KOKKOSKERNELS
#include <metrikos/neighbors/radius.hpp>
#endif

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// A copy of some points, prepared for many searches. Their results have the same bits as those of
/// the functions of the same names.
///
/// Like a View, it is a handle: copies share the points, and the last one must go before Kokkos is
/// finalised. Searches change nothing in it, so several instances may run them at once. Each
/// is ordered after the last build, and before the next, whichever instances those are on.
template <class Space, class Element, class Metric = Euclidean>
class NeighborIndex {
 public:
  template <class On, class Points>
  NeighborIndex(const On& on, const Points& points, const Metric& metric = {})
      : state_(std::make_shared<State>(detail::space_of(checked(on)), metric)) {
    rebuild(on, points);
  }

  /// Replaces the points, in the same memory if they fit.
  template <class On, class Points>
  void rebuild(const On& on, const Points& points) {
    rebuild(on, points, Metric(*state_->metric));
  }

  /// Replaces the metric too, such as one whose periodic box has changed.
  template <class On, class Points>
  void rebuild(const On& on, const Points& points, const Metric& metric) {
    using namespace detail;
    if constexpr (are_point_sets<Points>()) {
      static_assert(std::is_same_v<element_t<Points>, Element>,
                    "metrikos::NeighborIndex: the points must keep their element type");
      State& state = *state_;
      state.memory.write(space_of(checked(on)), [&](Workspace<Space>& memory) {
        Call<Space> call("NeighborIndex", &memory);
        const auto given = checked_points(call, "points", points, no_outputs);
        check_search<float>(call, given, Searched<Element, Metric>{given, metric}, no_outputs);
        state.points.rows = 0;  // In case an allocation throws.
        state.metric.emplace(metric);
        state.points = copy_and_prepare(call, given);
      });
    }
  }

  /// The number of points, and of their coordinates.
  std::int64_t size() const { return state_->points.rows; }
  std::int64_t dimensions() const { return state_->points.columns; }

  template <class On, class Queries, class Indices, class Distances>
  void knn(const On& on, const Queries& queries, const Indices& indices,
           const Distances& distances) const {
    using namespace detail;
    if constexpr (are_point_sets<Queries>()) {
      Call<Space> call("NeighborIndex::knn", checked(on));
      const auto x = checked_points(call, "queries", queries, arguments_of(indices, distances));
      state_->memory.read(call.space(),
                          [&] { search_nearest(call, x, searched(), indices, distances, false); });
    }
  }

#ifdef METRIKOS_ENABLE_KOKKOSKERNELS
  template <class On, class Queries, class Radius, class T, class Device>
  void radius_neighbors(const On& on, const Queries& queries, const Radius& radius,
                        NeighborGraph<T, Device>& graph) const {
    using namespace detail;
    if constexpr (are_point_sets<Queries>()) {
      Call<Space> call("NeighborIndex::radius_neighbors", checked(on));
      const auto x = checked_points(call, "queries", queries, arguments_of(graph));
      state_->memory.read(call.space(),
                          [&] { search_within(call, x, searched(), radius, graph, false); });
    }
  }

  template <class On, class Queries, class Radius>
  auto radius_neighbors(const On& on, const Queries& queries, const Radius& radius) const {
    if constexpr (detail::are_point_sets<Queries>()) {
      detail::graph_t<Space, detail::element_t<Queries>, Element, Metric> graph;
      radius_neighbors(on, queries, radius, graph);
      return graph;
    }
  }
#endif

 private:
  struct State {
    State(const Space& space, const Metric& own_metric) : memory(space), metric(own_metric) {}

    detail::SharedWorkspace<Space> memory;
    std::optional<Metric> metric;  // Always there. A user's metric need not be assignable.
    detail::Matrix<const Element> points{};
    std::any prepared;
  };

  template <class On>
  static const On& checked(const On& on) {
    static_assert(std::is_same_v<detail::space_t<On>, Space>,
                  "metrikos::NeighborIndex: use the kind of execution space that built the index");
    return on;
  }

  detail::Matrix<const Element> copy_and_prepare(detail::Call<Space>& call,
                                                 const detail::Matrix<const Element>& given) {
    using namespace detail;
    const auto own =
        gathered(call, given, Subset{{given.rows}}, {given.rows}, {1},
                 call.template temporary<Element>(given.rows * given.columns, "points"));
    if constexpr (!MetricTraits<Metric>::has_weights) {  // Those may change before a search.
      with_search<prepared_out_t<Element, Metric>>(
          call, rows_of(own, 0, 0), Searched<Element, Metric>{own, *state_->metric},
          [&](const auto& /*queries*/, const auto& encoded, const auto& formula) {
            state_->prepared = prepared(call, tuning::search_on(call.space()), encoded, formula);
          });
    }
    return own;
  }

  detail::Searched<Element, Metric> searched() const {
    return {state_->points, *state_->metric, &state_->prepared};
  }

  std::shared_ptr<State> state_;
};

template <class On, class Points, class Metric = Euclidean>
NeighborIndex(const On&, const Points&, const Metric& = {})
    -> NeighborIndex<detail::space_t<On>, detail::element_t<Points>, Metric>;

}  // namespace metrikos
METRIKOS_IEEE_END
