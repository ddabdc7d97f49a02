// Copies a tile of outputs by items to scratch, in memory order. All of it can be in flight at
// once, whatever the shape and however many registers the formula needs.
#pragma once

#include <cstdint>

#include <metrikos/detail/backend/team.hpp>
#include <metrikos/detail/reduce/lanes.hpp>
#include <metrikos/detail/reduce/sources.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Counts through the cells of a table, row by row, many at a time and without dividing.
struct TableCursor {
  int row;
  int column;

  METRIKOS_INLINE TableCursor(unsigned cell, unsigned columns)
      : row(int(cell / columns)), column(int(cell % columns)) {}

  METRIKOS_INLINE void advance(const TableCursor& step, int columns) {
    row += step.row;
    column += step.column;
    if (column >= columns) {
      column -= columns;
      ++row;
    }
  }
};

/// The most items that a thread folds from scratch as one batch.
inline constexpr int staged_batch_size = 48;

/// The fewest lanes that share a long row of bytes.
inline constexpr int byte_lanes = 8;

/// Evenly spaced items in scratch.
template <class Staged>
struct StagedLine {
  const Staged* items;
  int step;
  Index first_index;
  Index index_step;

  METRIKOS_INLINE Staged operator[](int j) const { return items[j * step]; }
  METRIKOS_INLINE Index index(int j) const { return first_index + j * index_step; }

  METRIKOS_INLINE void advance(int count) {
    items += count * step;
    first_index += count * index_step;
  }

  METRIKOS_INLINE void take_every(int nth) {
    step *= nth;
    index_step *= nth;
  }
};

template <class Formula, class Staged>
METRIKOS_INLINE void add_staged(Accumulator<Formula>& total, StagedLine<Staged> line, int count) {
  if constexpr (sizeof(Staged) == 1) {
    // Bytes leave no time to compute addresses. This step is their usual one.
    METRIKOS_DEVICE_UNROLL(1)
    for (; line.step == byte_lanes && count >= staged_batch_size; count -= staged_batch_size) {
      const StagedLine<Staged> known{line.items, byte_lanes, line.first_index, line.index_step};
      total.template add<Fold::whole, staged_batch_size, 4>(known, known);
      line.advance(staged_batch_size);
    }
  }
  METRIKOS_DEVICE_UNROLL(1)
  for (; count > 0; count -= staged_batch_size) {
    total.template add<Fold::looped, staged_batch_size, 4>(line, line,
                                                           Lesser{}(count, int{staged_batch_size}));
    line.advance(staged_batch_size);
  }
}

/// In scratch, a tile is some rows, each as contiguous as the source allows.
template <class Source>
struct Stage {
  using Staged = item_t<Source>;
  using Offsets = SourceOffsets<Source>;

  Offsets output_step;
  Offsets item_step;
  int pitch;           // From one row to the next.
  int packets;         // The scratch that a full tile needs.
  int row_lanes_log2;  // So many threads copy a row in packets.
  bool is_across;      // A row holds one item of each output, rather than one output's items.
  bool in_packets;     // Rows are contiguous, and aligned in scratch as they are in memory.

  Index bytes() const { return packets * Index(sizeof(ScratchPacket)); }

  /// The whole team loads `length` items of each of `outputs`. Returns the first.
  template <class Team>
  METRIKOS_INLINE const Staged* load(const Team& team, const Source& source, const Offsets& corner,
                                     int outputs, int length, ScratchPacket* scratch) const {
    auto* items = reinterpret_cast<Staged*>(scratch);
    const Rows rows = is_across ? Rows{length, outputs, item_step, output_step}
                                : Rows{outputs, length, output_step, item_step};
    if (!is_plain<Source> || !in_packets) {
      copy_items(team, source, corner, rows, items);
    } else if constexpr (is_plain<Source>) {
      items = start_packets(team, reinterpret_cast<const Staged*>(source.data + corner.of[0]), rows,
                            items);
    }
    finish_copies(team);
    return items;
  }

  /// The items of one output of the loaded tile whose corner that is.
  METRIKOS_INLINE StagedLine<Staged> line(const Staged* tile, const Offsets& corner,
                                          int output) const {
    constexpr int index = Slots<Source>::index;
    return {tile + output * (is_across ? 1 : pitch), is_across ? pitch : 1, corner.of[index],
            item_step.of[index]};
  }

 private:
  struct Rows {
    int count;
    int length;
    Offsets row_step;
    Offsets item_step;
  };

  template <class Team>
  METRIKOS_INLINE void copy_items(const Team& team, const Source& source, const Offsets& corner,
                                  const Rows& rows, Staged* items) const {
    bool is_dense = true;
    for (int i = 0; i < Source::operands; ++i)
      is_dense &= rows.item_step.of[i] == 1 && rows.row_step.of[i] == rows.length;
    if (!is_plain<Source> && is_dense) {
      copy_cells(team, rows, items, [&](int cell, const TableCursor& /*place*/) {
        return Line<Source, true>{source, corner, {}}[cell];
      });
    } else {
      copy_cells(team, rows, items, [&](int /*cell*/, const TableCursor& place) {
        return source.load(
            corner.plus(place.row, rows.row_step).plus(place.column, rows.item_step).of);
      });
    }
  }

  template <class Team, class Load>
  METRIKOS_INLINE void copy_cells(const Team& team, const Rows& rows, Staged* items,
                                  const Load& load) const {
    constexpr int in_flight = sizeof(Staged) <= 4 && Source::operands == 1 ? 16 : 8;
    const TableCursor step(team.team_size(), rows.length);
    TableCursor reader(team.team_rank(), rows.length);
    int cell = team.team_rank();
    METRIKOS_DEVICE_UNROLL(1)
    while (reader.row < rows.count) {
      TableCursor writer = reader;
      Staged loaded[in_flight]{};
      METRIKOS_DEVICE_UNROLL()
      for (Staged& item : loaded) {
        if (reader.row < rows.count) item = load(cell, reader);
        reader.advance(step, rows.length);
        cell += team.team_size();
      }
      METRIKOS_DEVICE_UNROLL()
      for (const Staged& item : loaded) {
        if (writer.row < rows.count) items[writer.row * pitch + writer.column] = item;
        writer.advance(step, rows.length);
      }
    }
  }

  /// Returns where the first item will be: as far into a cache line as it is in memory, since a
  /// copy between lines that do not match takes twice the requests.
  template <class Team>
  METRIKOS_INLINE Staged* start_packets(const Team& team, const Staged* memory, const Rows& rows,
                                        Staged* scratch) const {
    const auto skew =
        reinterpret_cast<std::uintptr_t>(memory) - reinterpret_cast<std::uintptr_t>(scratch);
    scratch += unsigned(skew) % cache_line_bytes / sizeof(Staged);
    const Index row_step = rows.row_step.of[0];
    if (rows.count == 1 || (rows.length == pitch && row_step == pitch)) {
      start_row<Cache::bypass>(scratch, memory, rows.length * rows.count,
                               Lane{team.team_rank(), team.team_size()});
    } else {
      const int gangs = team.team_size() >> row_lanes_log2;
      const int gang = team.team_rank() >> row_lanes_log2;
      const Lane lane{team.team_rank() - (gang << row_lanes_log2), 1 << row_lanes_log2};
      METRIKOS_DEVICE_UNROLL(1)
      for (int row = gang; row < rows.count && gang < gangs; row += gangs) {
        start_row<Cache::use>(scratch + row * pitch, memory + row * row_step, rows.length, lane);
      }
    }
    return scratch;
  }

  template <Cache Policy>
  METRIKOS_INLINE void start_row(Staged* scratch, const Staged* memory, int length,
                                 Lane lane) const {
    constexpr int per_packet = int(sizeof(ScratchPacket) / sizeof(Staged));
    const int head = Lesser{}(length, int(-reinterpret_cast<std::uintptr_t>(memory) %
                                          sizeof(ScratchPacket) / sizeof(Staged)));
    const int whole = int(unsigned(length - head) / per_packet);
    auto* const to = reinterpret_cast<ScratchPacket*>(scratch + head);
    const auto* const from = reinterpret_cast<const ScratchPacket*>(memory + head);
    METRIKOS_DEVICE_UNROLL(1)
    for (int i = lane.number; i < whole; i += lane.count) start_copy<Policy>(to + i, from + i);

    // The items before the first packet, and then those after the last.
    METRIKOS_DEVICE_UNROLL(1)
    for (int i = lane.number; i < length - whole * per_packet; i += lane.count) {
      const int item = i < head ? i : i + whole * per_packet;
      start_copy(scratch + item, memory + item);
    }
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
