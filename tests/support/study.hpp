#pragma once

#include <map>

#include "tests/support/program.hpp"

namespace labelmesh::test {

/// A table without quoted cells, by the names of its columns.
using Columns = std::map<std::string, std::vector<std::string>>;
Columns parse_columns(const std::string& text);
std::vector<double> numbers(const std::vector<std::string>& cells);

/// Made-up rows whose true labels are known, at the sites s0, s1, ..., and what a run makes of them.
class Study {
 public:
  struct Row {
    std::string cells;  ///< with commas between them
    std::string truth;
    bool given = false;
    int site = -1;  ///< by default the rows are dealt out in turn
  };

  /// `header` names the rows' cells. A column `label` follows them.
  Study(std::string header, std::vector<Row> rows, int sites = 4);

  /// Writes the files, runs the job under these settings, and requires that it succeeds.
  void run(const std::string& settings = "");

  /// A result file of all sites, in the order of the rows.
  Columns results(const std::string& file = "labels.csv") const;
  io::Json summary() const { return io::Json::parse(folder.read("out/summary.json")); }
  double estimate() const { return summary().at("estimate").at("accuracy"); }

  /// The mean of `value(row)` over the rows without a label.
  double mean(const std::function<double(std::size_t row)>& value) const;
  double accuracy() const;

  /// The places in `rows` of a site's rows.
  std::vector<std::size_t> rows_of(int site) const;

  std::vector<Row> rows;
  Scratch folder;

 private:
  std::string header_;
  int sites_;
};

}  // namespace labelmesh::test
