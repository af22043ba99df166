#pragma once

#include <memory>

#include "config/policy.hpp"
#include "io/data/labels.hpp"
#include "io/data/schema.hpp"
#include "math/features.hpp"

namespace labelmesh::io {

class Array;
class RowMarks;
class Table;
struct PlacedAnswers;

/// One site's files, read and checked.
class SiteData {
 public:
  /// Reads the client's `data`, `labels` and answers, without the columns that its policy keeps private. Throws an
  /// InputError that names the file, the place and the cause.
  SiteData(const config::Client& client, const config::Cluster& cluster);
  /// As above, without a cluster file. `labels` may be empty.
  SiteData(const std::filesystem::path& data, const std::filesystem::path& labels, const config::Data& options,
           config::Task task);
  ~SiteData();

  /// Reads the client's `labels` and answers again. If it throws, this object is of no more use.
  void read_labels_again(const config::Client& client, const config::Cluster& cluster);

  Index rows() const;
  const std::string& file_name() const;

  /// Those that it was read with, the site's own mapping among them.
  const config::Data& options() const;

  /// What was mended in its cells. They may tell of single rows.
  const std::vector<std::string>& notes() const;

  /// Changes when the files do.
  std::uint64_t fingerprint() const;

  /// The same, without the files that hold only labels.
  std::uint64_t rows_fingerprint() const;

  /// What the other sites must know of this site's columns. Throws an InputError for text among numbers.
  Survey survey() const;

  /// The rows in the agreed columns. The result refers to this object. Throws an InputError if a cell does not fit.
  std::unique_ptr<math::Features> features(const Schema& schema) const;

  /// What has been taken off its cells for each of the schema's features; empty for 0.
  std::vector<double> origins(const Schema& schema) const;

  /// With the answers in their place.
  const SiteLabels& labels() const;
  const SiteLabels& source_labels() const;
  const PlacedAnswers& answers() const;

  /// They are worked out at the first call.
  const RowMarks& marks() const;

  /// A row's id as typed, or its number, counted from 1.
  std::string id(Index row) const;

  /// The file as it was read. One of the two is null.
  const Table* table() const;
  const Array* array() const;

 private:
  SiteData(const config::Client& client, const config::Cluster& cluster, const config::Policy& policy);
  void read_answers_of(const config::Client& client, const config::Cluster& cluster);

  struct Content;
  std::unique_ptr<Content> content_;
};

}  // namespace labelmesh::io
