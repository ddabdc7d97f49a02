#include <metrikos/detail/primitives/sort.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_radix_sort.cuh>
#include <stdexcept>

namespace metrikos::detail {

KeyedValues stable_sort(Call<Kokkos::Cuda>& call, KeyedValues data, KeyedValues spare, Index size,
                        int bits) {
  cub::DoubleBuffer<std::uint32_t> keys(data.keys, spare.keys);
  cub::DoubleBuffer<Index> values(data.values, spare.values);
  std::size_t bytes = 0;
  const auto sort_with = [&](void* memory) {
    const cudaError_t error = cub::DeviceRadixSort::SortPairs(memory, bytes, keys, values, size, 0,
                                                              bits, call.space().cuda_stream());
    if (error != cudaSuccess)
      throw std::runtime_error(call.label("sort") + ": " + cudaGetErrorString(error));
  };
  sort_with(nullptr);  // Only sets `bytes`.
  sort_with(call.temporary<char>(Index(bytes), "sort"));
  return {keys.Current(), values.Current()};
}

}  // namespace metrikos::detail
#endif
