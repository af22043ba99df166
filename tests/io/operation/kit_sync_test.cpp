#include <set>

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "io/trust/kit.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/scratch.hpp"

namespace labelmesh::test {
namespace {

/// What a power cut would leave: the size of each file, and the entries of each folder, as of its last sync.
class SyncedState {
 public:
  SyncedState() { recording = this; }
  ~SyncedState() { recording = nullptr; }

  static void record(int descriptor) {
    const std::filesystem::path path = fmt::format("/proc/self/fd/{}", descriptor);
    if (recording) recording->synced_[inode_of(path)] = state_of(path);
  }

  /// The files and folders that are not as they were synced.
  std::string unsynced(const std::filesystem::path& folder) {
    std::string names = synced_[inode_of(folder)] == state_of(folder) ? "" : folder.string() + ' ';
    if (is_directory(folder))
      for (const auto& entry : std::filesystem::directory_iterator(folder)) names += unsynced(entry);
    return names;
  }

 private:
  static ino_t inode_of(const std::filesystem::path& path) {
    struct stat status {};
    stat(path.c_str(), &status);
    return status.st_ino;
  }

  static std::set<std::string> state_of(const std::filesystem::path& path) {
    if (!is_directory(path)) return {std::to_string(file_size(path))};
    std::set<std::string> entries;
    for (const auto& entry : std::filesystem::directory_iterator(path))
      entries.insert(fmt::format("{} {}", entry.path().filename().string(), inode_of(entry)));
    return entries;
  }

  static inline SyncedState* recording = nullptr;
  std::map<ino_t, std::set<std::string>> synced_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(power_cut)

BOOST_AUTO_TEST_CASE(all_kits_and_the_authority_are_on_the_disk_when_provisioning_returns) {
  const Scratch scratch;
  const auto cluster = config::load_cluster(
      scratch.write("cluster.toml", "[[client]]\nname = 'north'\ndata = 'north.csv'\n[[client]]\nname = 'worker'\n"));
  SyncedState disk;
  for (const io::KitOrders& orders :
       {io::KitOrders{}, {.revoke = {"worker"}}, {.renew = {"north"}}, {.consoles = {"ward"}}}) {
    io::provision(cluster, orders);
    BOOST_TEST(disk.unsynced(cluster.kits) == "");
  }
  BOOST_TEST(io::load_kit(cluster, "server").revoked.size() == 2U);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace labelmesh::test

// These take the place of the C library's in this program. Their parameters are named as in its header.
extern "C" int fsync(int __fd) {
  labelmesh::test::SyncedState::record(__fd);
  return int(syscall(SYS_fsync, __fd));
}

extern "C" int fdatasync(int __fildes) {
  labelmesh::test::SyncedState::record(__fildes);
  return int(syscall(SYS_fdatasync, __fildes));
}
