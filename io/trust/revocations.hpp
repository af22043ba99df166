#pragma once

#include <map>

#include "io/file_stamp.hpp"
#include "io/trust/kit.hpp"

namespace labelmesh::io {

/// The certificates that a node shuts out: those that its kit lists, and those that a server has told it of.
class Revocations {
 public:
  /// What it was told before lies in the kit's folder, if that is on this host.
  explicit Revocations(const Kit& kit);

  bool covers(const Identity& other) const;

  /// Those of the kit.
  const std::vector<std::string>& listed() const { return listed_; }

  /// Reads the kit's list again if its file has changed. Returns whether the list has.
  bool follow_kit();

  /// Takes a server's list, and remembers it where it can.
  void hear(const std::vector<std::string>& serials, const Identity& server);

 private:
  std::filesystem::path folder_;
  FileStamp stamp_;
  bool unread_ = true;
  std::vector<std::string> listed_;

  /// For each, when the certificate of its teller was issued. A stolen kit cannot shut out the one that replaces it.
  std::map<std::string, std::int64_t> heard_;
};

}  // namespace labelmesh::io
