#include "io/stewardship/update_signal.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace labelmesh::io {
namespace {

constexpr auto standing_name = ".standing";
constexpr auto wanted_name = ".update-wanted";

}  // namespace

void UpdateSignal::listen(bool standing) {
  standing_ = standing;
  lock_ = Descriptor(standing ? open((folder_ / standing_name).c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666) : -1);
  if (lock_) flock(lock_.get(), LOCK_SH);
}

bool UpdateSignal::take() const { return standing_ && unlink((folder_ / wanted_name).c_str()) == 0; }

bool UpdateSignal::is_heard() const {
  const Descriptor probe(open((folder_ / standing_name).c_str(), O_RDONLY | O_CLOEXEC));
  return probe && flock(probe.get(), LOCK_EX | LOCK_NB) != 0;
}

void UpdateSignal::raise() const { write_file(folder_ / wanted_name, ""); }

}  // namespace labelmesh::io
