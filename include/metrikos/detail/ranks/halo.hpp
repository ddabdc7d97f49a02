// In few dimensions, a rank is sent only the points that its queries can reach.
#pragma once

#include <optional>
#include <vector>

#include <metrikos/detail/primitives/scan.hpp>
#include <metrikos/detail/ranks/agreement.hpp>
#include <metrikos/detail/ranks/exchange.hpp>
#include <metrikos/detail/ranks/region.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Whether what is within a row's radius meets any of some regions.
template <class Element>
struct Reaches {
  Geometry geometry;
  Matrix<const Element> rows;
  Radii radii;
  const Region* regions;
  int count;

  METRIKOS_INLINE bool operator()(Index i) const {
    const Region own = geometry.around(rows.row(i), radii[i].value);
    for (int number = 0; number < count; ++number) {
      if (geometry.meet(own, regions[number])) return true;
    }
    return false;
  }
};

/// Counts the wanted rows of a stretch or, given `chosen`, lists them in order.
template <class Wanted>
struct ChooseRows {
  static constexpr Index stretch = 2048;

  Wanted wanted;
  Index rows;
  Index* offsets;
  Index* chosen;

  KOKKOS_FUNCTION void operator()(Index number, const Squad& squad) const {
    if (chosen != nullptr && offsets[number] == offsets[number + 1]) return;
    Index count = 0;
    for (Index first = number * stretch; first < Lesser{}((number + 1) * stretch, rows);
         first += squad.size()) {
      const Index i = first + squad.lane();
      const bool is_wanted = i < rows && wanted(i);
      const Squad::Votes votes = squad.count(is_wanted);
      if (is_wanted && chosen != nullptr) chosen[offsets[number] + count + votes.before] = i;
      count += votes.total;
    }
    if (chosen == nullptr && squad.lane() == 0) offsets[number] = count;
  }
};

/// The rows that reach some regions. Counting them waits for the instance.
template <class Element>
class Choice {
  using Choose = ChooseRows<Reaches<Element>>;

 public:
  template <class Space>
  Choice(Call<Space>& call, const Reaches<Element>& reaches)
      : stretches_(ceil_div(reaches.rows.rows, Choose::stretch)),
        choose_{reaches, reaches.rows.rows,
                call.template temporary<Index>(stretches_ + 1, "offsets"), nullptr} {
    write(call, nullptr);
    counts_to_offsets(call, choose_.offsets, stretches_);
    size_ = call.download(choose_.offsets + stretches_, 1)[0];
  }

  Index size() const { return size_; }

  template <class Space>
  void write(const Call<Space>& call, Index* rows) const {
    Choose own = choose_;
    own.chosen = rows;
    for_each_by_squad(call.label("choose"), call.space(), {stretches_}, Choose::stretch, own);
  }

 private:
  Index stretches_;
  Choose choose_;
  Index size_ = 0;
};

struct GlobalIndicesKernel {
  Subset rows;
  Index first;
  Index* to;

  KOKKOS_FUNCTION void operator()(Index number) const { to[number] = first + rows[number]; }
};

/// Points in the order of their global indices.
template <class Element>
struct Halo {
  Matrix<const Element> points;
  const Index* indices;
  Index first_own;              // Those before it came from lower ranks.
  std::vector<Region> senders;  // Around all the points of each rank that sent some.
};

enum class HaloOf { others, higher_ranks, all_ranks };

/// Plans a halo exchange, and carries it out.
template <class Space, class Element>
class HaloExchange {
 public:
  /// `wanted` holds what this rank's queries can reach.
  HaloExchange(Call<Space>& call, Agreement& ranks, const Geometry& geometry,
               const Matrix<const Element>& own, const Region& wanted, HaloOf whose)
      : call_(call), ranks_(ranks), own_(own), keeps_own_(whose == HaloOf::all_ranks) {
    Channel& channel = ranks.channel();
    const Region held = region_of(call, geometry, own, {});
    ranks.settle();
    const std::vector<Regions> all = channel.gather(Regions{held, wanted});
    const auto sends = [&](int from, int to) {
      return from != to && (from > to || whose != HaloOf::higher_ranks) &&
             ranks.points().rows(from) > 0 &&
             (all[to].wanted.kind != Region::Kind::empty &&
              geometry.meet(all[from].held, all[to].wanted));
    };
    for (int rank = 0; rank < channel.size(); ++rank) {
      if (sends(rank, channel.rank())) arrivals_.push_back({rank, all[rank].held, 0});
      if (!sends(channel.rank(), rank)) continue;
      const Region* const region = call.upload(std::vector{all[rank].wanted}, "region");
      const Choice<Element> choice(call, {geometry, own, {}, region, 1});
      departures_.push_back({rank, choice, choice.size()});
    }
    ranks.settle();
    for (Arrival& arrival : arrivals_)
      channel.start_receive(&arrival.count, sizeof(Index), arrival.rank);
    for (const Departure& departure : departures_)
      channel.start_send(&departure.count, sizeof(Index), departure.rank);
    channel.finish();
    for (const Arrival& arrival : arrivals_) arriving_ += arrival.count;
    for (const Departure& departure : departures_) departing_ += departure.count;
  }

  /// Not if any rank's points are so mixed with the others' that it would hold too many.
  bool fits_everywhere() const {
    const Index room = 2 * own_.rows + ranks_.channel().settings.halo_bytes / row_bytes();
    return !ranks_.channel().is_true_anywhere(std::max(arriving_, departing_) > room ||
                                              own_.rows + arriving_ > INT32_MAX);
  }

  Halo<Element> run() const {
    const Index d = own_.columns;
    const Index kept = keeps_own_ ? own_.rows : 0;
    Rows incoming = room_for(arriving_ + kept);
    Rows outgoing = room_for(departing_);
    Halo<Element> halo{{incoming.points, arriving_ + kept, d, d, 1}, incoming.indices, 0, {}};
    Exchange<Space> exchange(call_, ranks_, (arriving_ + departing_) * row_bytes());
    for (const Departure& departure : departures_) {
      if (departure.count == 0) continue;
      departure.choice.write(call_, outgoing.indices);
      copy_own({{departure.count}, outgoing.indices}, outgoing);
      exchange.send(outgoing.points, departure.count * d, departure.rank);
      exchange.send(outgoing.indices, departure.count, departure.rank);
      outgoing = outgoing.after(departure.count, d);
    }
    Index arrived = 0;
    for (const Arrival& arrival : arrivals_) {
      const bool is_lower = arrival.rank < ranks_.channel().rank();
      const Rows rows = incoming.after(arrived + (is_lower ? 0 : kept), d);
      exchange.receive(rows.points, arrival.count * d, arrival.rank);
      exchange.receive(rows.indices, arrival.count, arrival.rank);
      arrived += arrival.count;
      if (is_lower) halo.first_own = arrived;
      if (arrival.count > 0) halo.senders.push_back(arrival.held);
    }
    exchange.start();
    if (kept > 0) copy_own({{kept}}, incoming.after(halo.first_own, d));
    exchange.finish();
    return halo;
  }

 private:
  struct Regions {
    Region held;
    Region wanted;
  };

  struct Arrival {
    int rank;
    Region held;
    Index count;
  };

  struct Departure {
    int rank;
    Choice<Element> choice;
    Index count;
  };

  struct Rows {
    Element* points;
    Index* indices;

    Rows after(Index count, Index d) const { return {points + count * d, indices + count}; }
  };

  Index row_bytes() const { return own_.columns * Index(sizeof(Element)) + Index(sizeof(Index)); }

  Rows room_for(Index count) const {
    return {call_.template temporary<Element>(count * own_.columns, "halo"),
            call_.template temporary<Index>(count, "halo")};
  }

  void copy_own(const Subset& rows, const Rows& to) const {
    gathered(call_, own_, rows, rows.count, {1}, to.points);
    run_range(call_.label("indices"), call_.space(), rows.count.most,
              GlobalIndicesKernel{rows, ranks_.first(), to.indices});
  }

  Call<Space>& call_;
  Agreement& ranks_;
  Matrix<const Element> own_;
  bool keeps_own_;
  std::vector<Arrival> arrivals_;
  std::vector<Departure> departures_;
  Index arriving_ = 0;
  Index departing_ = 0;
};

/// Every rank gets its halo, or none does.
template <class Space, class X, class Element>
std::optional<Halo<Element>> halo_for(Call<Space>& call, Agreement& ranks, const Geometry& geometry,
                                      const Matrix<const X>& queries, const Radii& radii,
                                      const Matrix<const Element>& own, HaloOf whose) {
  const HaloExchange<Space, Element> exchange(call, ranks, geometry, own,
                                              region_of(call, geometry, queries, radii), whose);
  if (!exchange.fits_everywhere()) return std::nullopt;
  return exchange.run();
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
