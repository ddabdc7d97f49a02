// Brings points to the type that the engine computes in, so that it is compiled for no other.
#pragma once

#include <cstdint>
#include <type_traits>

#include <metrikos/core/call.hpp>
#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/backend/divisor.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

// An encoding turns a row into `words_for(d)` values of type `Word`.

template <class T>
struct AsNumbers {
  using Word = T;

  static Index words_for(Index d) { return d; }

  template <class Element>
  static METRIKOS_INLINE T word(const Vector<const Element>& row, Index number) {
    return T(number_t<Element>(row[number]));
  }
};

/// `Bits` for each coordinate. One says whether it is non-zero, and more hold an integer, with its
/// sign bit flipped so that gaps are those of unsigned numbers.
template <int Bits>
struct AsWords {
  using Word = std::uint32_t;

  static Index words_for(Index d) { return ceil_div<Index>(d * Bits, 32); }

  template <class Element>
  static METRIKOS_INLINE Word word(const Vector<const Element>& row, Index number) {
    if constexpr (Bits == 64) {
      return Word(row[number / 2] >> (number % 2 * 32));
    } else {
      constexpr int count = 32 / Bits;
      Word fields = 0;
      const auto add = [&](int field) {
        fields |= bits_for(number_t<Element>(row[number * count + field])) << (field * Bits);
      };
      if ((number + 1) * count <= row.size) {
        METRIKOS_DEVICE_UNROLL()
        for (int field = 0; field < count; ++field) add(field);
      } else {
        for (int field = 0; field < int(row.size - number * count); ++field) add(field);
      }
      return fields;
    }
  }

 private:
  template <class Number>
  static METRIKOS_INLINE Word bits_for(Number value) {
    if constexpr (Bits == 1) {
      return value != 0 ? 1 : 0;
    } else {
      return Word(value) + (std::is_signed_v<Number> ? 1U << (Bits - 1) : 0);
    }
  }
};

template <class Encoding, class Element>
struct PackKernel {
  Stack<const Element> from;
  typename Encoding::Word* to;
  Divisor fast_extent;
  Divisor slow_extent;
  bool is_row_major;

  KOKKOS_FUNCTION void operator()(Index position) const {
    const auto [rest, fast] = fast_extent.divide(position);
    const auto [batch, slow] = slow_extent.divide(rest);
    to[position] =
        Encoding::word(from[batch].row(is_row_major ? slow : fast), is_row_major ? fast : slow);
  }

  void run_stretch(Index first, Index end) const {
    fast_extent.for_runs(first, end, [&](Index line, Index begin, Index stop) {
      const Divisor::Result place = slow_extent.divide(line);
      const Matrix<const Element> points = from[place.quotient];
      auto* const words = to + line * fast_extent.value();
      if (is_row_major) {
        METRIKOS_VECTORIZE
        for (Index k = begin; k < stop; ++k) words[k] = Encoding::word(points.row(place.rest), k);
      } else {
        METRIKOS_VECTORIZE
        for (Index i = begin; i < stop; ++i) words[i] = Encoding::word(points.row(i), place.rest);
      }
    });
  }
};

/// `points` itself if it is so encoded, and otherwise a copy that lasts as long as the call.
template <class Encoding, class Space, class Element>
Stack<const typename Encoding::Word> packed(Call<Space>& call, const Stack<const Element>& points) {
  using Word = typename Encoding::Word;
  if constexpr (std::is_same_v<Encoding, AsNumbers<Element>> ||
                (std::is_same_v<Encoding, AsWords<32>> && std::is_same_v<Element, Word>)) {
    return points;
  } else {
    const bool row_major = points.first.is_row_major();
    const Index rows = points.first.rows;
    const Index words = Encoding::words_for(points.first.columns);
    const Index count = points.count * rows * words;
    Word* const to = call.template temporary<Word>(count, "points");
    if (count > 0) {
      run_range(call.label("pack"), call.space(), count,
                PackKernel<Encoding, Element>{points, to, Divisor(row_major ? words : rows),
                                              Divisor(row_major ? rows : words), row_major});
    }
    return {
        {to, rows, words, row_major ? words : 1, row_major ? 1 : rows}, points.count, rows * words};
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
