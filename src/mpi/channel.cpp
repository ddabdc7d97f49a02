#include <algorithm>
#include <memory>
#include <stdexcept>

#include <metrikos/core/checks.hpp>
#include <metrikos/detail/ranks/channel.hpp>

namespace metrikos::detail {
namespace {

/// For a communicator whose errors are not fatal.
void check(int code) {
  if (code == MPI_SUCCESS) return;
  char reason[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(code, reason, &length);
  throw std::runtime_error("metrikos::mpi: " + std::string(reason, length));
}

int delete_channel(MPI_Comm /*communicator*/, int /*key*/, void* channel, void* /*extra*/) {
  delete static_cast<Channel*>(channel);
  return MPI_SUCCESS;
}

int create_key() {
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_channel, &key, nullptr));
  return key;
}

}  // namespace

Channel& Channel::of(MPI_Comm communicator, const char* function) {
  const Checks checks(function);
  int is_initialised = 0;
  int is_finalised = 0;
  MPI_Initialized(&is_initialised);
  MPI_Finalized(&is_finalised);
  checks.require(is_initialised != 0 && is_finalised == 0,
                 "call it between MPI_Init and MPI_Finalize");
  checks.require(communicator != MPI_COMM_NULL, "the communicator is MPI_COMM_NULL");

  static const int key = create_key();
  Channel* found = nullptr;
  int exists = 0;
  check(MPI_Comm_get_attr(communicator, key, &found, &exists));
  if (exists != 0) return *found;

  int joins_groups = 0;
  check(MPI_Comm_test_inter(communicator, &joins_groups));
  checks.require(joins_groups == 0, "the communicator is an intercommunicator");
  std::unique_ptr<Channel> made(new Channel(communicator));
  check(MPI_Comm_set_attr(communicator, key, made.get()));
  return *made.release();
}

Channel::Channel(MPI_Comm communicator) {
  check(MPI_Comm_dup(communicator, &communicator_));
  check(MPI_Comm_rank(communicator_, &rank_));
  check(MPI_Comm_size(communicator_, &size_));
}

Channel::~Channel() {
  int is_finalised = 0;
  MPI_Finalized(&is_finalised);
  if (is_finalised == 0) MPI_Comm_free(&communicator_);
}

// Messages between two ranks arrive in order, so they need no tags.

void Channel::start_send(const void* data, std::size_t bytes, int to) {
  for (std::size_t done = 0; done < bytes; done += settings.longest_message) {
    const auto piece = int(std::min(bytes - done, settings.longest_message));
    check(MPI_Isend(static_cast<const char*>(data) + done, piece, MPI_BYTE, to, 0, communicator_,
                    &requests_.emplace_back()));
    sent = {sent.messages + 1, sent.bytes + piece};
  }
}

void Channel::start_receive(void* data, std::size_t bytes, int from) {
  for (std::size_t done = 0; done < bytes; done += settings.longest_message) {
    const auto piece = int(std::min(bytes - done, settings.longest_message));
    check(MPI_Irecv(static_cast<char*>(data) + done, piece, MPI_BYTE, from, 0, communicator_,
                    &requests_.emplace_back()));
  }
}

void Channel::finish() {
  const int code = MPI_Waitall(int(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  requests_.clear();
  check(code);
}

void Channel::gather_bytes(const void* own, int bytes, void* all) const {
  check(MPI_Allgather(own, bytes, MPI_BYTE, all, bytes, MPI_BYTE, communicator_));
}

bool Channel::is_true_anywhere(bool own) const {
  int any = int(own);
  check(MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, communicator_));
  return any != 0;
}

std::string Channel::broadcast(std::string text, int from) const {
  auto length = int(text.size());
  check(MPI_Bcast(&length, 1, MPI_INT, from, communicator_));
  text.resize(length);
  check(MPI_Bcast(text.data(), length, MPI_CHAR, from, communicator_));
  return text;
}

}  // namespace metrikos::detail
