#pragma once

#include "io/release/site_columns.hpp"
#include "tools/review/picture.hpp"

namespace labelmesh::tools {

/// A site's rows as a person is shown them. Refers to the data.
class RowDisplay {
 public:
  explicit RowDisplay(const io::SiteData& data);

  /// The names of the columns that are shown, and a row's cells in them as typed.
  const std::vector<std::string>& headings() const { return headings_; }
  std::vector<std::string> cells(RowId row) const;
  Index hidden_columns() const { return hidden_; }

  /// Nothing unless the rows are images.
  const std::optional<PictureLayout>& pictures() const { return pictures_; }
  std::string pixels(RowId row) const;

  /// The site's other labelled rows that lie nearest to this one, the nearest first.
  std::vector<RowId> similar(RowId row, Index count) const;

 private:
  const io::SiteData& data_;
  io::SiteColumns columns_;
  math::Scaling scaling_;
  std::vector<Index> shown_;
  std::vector<std::string> headings_;
  Index hidden_ = 0;
  std::optional<PictureLayout> pictures_;
};

}  // namespace labelmesh::tools
