// Memory that one instance fills, and that any instances then read.
#pragma once

#include <map>
#include <mutex>

#include <metrikos/core/workspace.hpp>
#include <metrikos/detail/backend/milestone.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// It orders each read after the last write, and each write after all earlier work on the memory.
template <class Space>
class SharedWorkspace {
 public:
  explicit SharedWorkspace(const Space& space) : workspace_(space) {}
  SharedWorkspace(const SharedWorkspace&) = delete;
  SharedWorkspace& operator=(const SharedWorkspace&) = delete;

  /// The workspace waits for its own instance before it frees, so that one waits for the readers.
  ~SharedWorkspace() {
    try {
      follow_readers(workspace_.space());
    } catch (const std::exception&) {  // The device has failed, and runs nothing any more.
    }
  }

  /// Calls `fill(workspace)`, which queues its work on `space`.
  template <class Fill>
  void write(const Space& space, const Fill& fill) {
    if (queue_of(space) != queue_of(workspace_.space())) {
      written_.place(workspace_.space());  // That instance may have read since it wrote.
      written_.hold_back(space);
    }
    follow_readers(space);
    workspace_.move_to(space);
    fill(workspace_);
    written_.place(space);
  }

  /// Calls `use()`, which queues its work on `space`. Several host threads may do so at once.
  template <class Use>
  void read(const Space& space, const Use& use) {
    if (queue_of(space) == queue_of(workspace_.space())) return use();
    written_.hold_back(space);
    try {
      use();
    } catch (...) {  // Some of its kernels may be queued.
      note_reader(space);
      throw;
    }
    note_reader(space);
  }

 private:
  void note_reader(const Space& space) {
    const std::lock_guard<std::mutex> lock(readers_mutex_);
    readers_[queue_of(space)].place(space);
  }

  void follow_readers(const Space& space) {
    for (const auto& reader : readers_) reader.second.hold_back(space);
    readers_.clear();
  }

  Workspace<Space> workspace_;
  Milestone<Space> written_;
  std::map<const void*, Milestone<Space>> readers_;
  std::mutex readers_mutex_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
