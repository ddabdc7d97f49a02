#include <metrikos/detail/backend/host_threads.hpp>

namespace metrikos::detail {
namespace {

thread_local std::vector<char> kept_scratch;

}  // namespace

ThreadScratch::ThreadScratch(std::size_t bytes) {
  bytes_.swap(kept_scratch);
  if (bytes_.size() < bytes) bytes_ = std::vector<char>(bytes);
}

ThreadScratch::~ThreadScratch() { bytes_.swap(kept_scratch); }

std::recursive_mutex& shared_scratch_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

}  // namespace metrikos::detail
