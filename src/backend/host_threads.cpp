#include <vector>

#include <metrikos/detail/backend/host_threads.hpp>

namespace metrikos::detail {

void* thread_scratch(std::size_t bytes) {
  thread_local std::vector<char> scratch;
  if (scratch.size() < bytes) scratch = std::vector<char>(bytes);
  return scratch.data();
}

std::unique_lock<std::mutex> turn_to_launch() {
  static std::mutex turns;
  return host_launches_share_scratch ? std::unique_lock(turns) : std::unique_lock<std::mutex>();
}

}  // namespace metrikos::detail
