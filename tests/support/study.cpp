#include "tests/support/study.hpp"

#include <boost/algorithm/string/split.hpp>
#include <boost/test/unit_test.hpp>
#include <fmt/format.h>

namespace labelmesh::test {

Columns parse_columns(const std::string& text) {
  Columns columns;
  std::vector<std::string> names;
  std::vector<std::string> cells;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    boost::split(cells, line, [](char letter) { return letter == ','; });
    BOOST_TEST_REQUIRE((names.empty() || cells.size() == names.size()), line);
    for (std::size_t place = 0; place < names.size(); ++place) columns[names[place]].push_back(cells[place]);
    if (names.empty()) names = cells;
  }
  return columns;
}

std::vector<double> numbers(const std::vector<std::string>& cells) {
  std::vector<double> values(cells.size());
  std::ranges::transform(cells, values.begin(), [](const std::string& cell) { return std::stod(cell); });
  return values;
}

Study::Study(std::string header, std::vector<Row> rows, int sites)
    : rows(std::move(rows)), header_(std::move(header)), sites_(sites) {}

std::vector<std::size_t> Study::rows_of(int site) const {
  std::vector<std::size_t> places;
  for (std::size_t row = 0; row < rows.size(); ++row)
    if ((rows[row].site < 0 ? int(row) : rows[row].site) % sites_ == site) places.push_back(row);
  return places;
}

void Study::run(const std::string& settings) {
  std::string cluster = settings + '\n';
  for (int site = 0; site < sites_; ++site) {
    std::string table = header_ + ",label\n";
    for (const std::size_t row : rows_of(site))
      table += fmt::format("{},{}\n", rows[row].cells, rows[row].given ? rows[row].truth : "");
    folder.write(fmt::format("s{}.csv", site), table);
    cluster += fmt::format("[[client]]\nname = 's{0}'\ndata = 's{0}.csv'\n", site);
  }
  const Finished finished = run_labelmesh({"run", folder.write("cluster.toml", cluster)});
  BOOST_TEST_REQUIRE(finished.status == 0, finished.errors);
}

Columns Study::results(const std::string& file) const {
  Columns all;
  for (int site = 0; site < sites_; ++site) {
    const std::vector<std::size_t> places = rows_of(site);
    for (const auto& [name, cells] : parse_columns(folder.read(fmt::format("out/s{}/{}", site, file)))) {
      BOOST_TEST_REQUIRE(cells.size() == places.size());
      all[name].resize(rows.size());
      for (std::size_t i = 0; i < cells.size(); ++i) all[name][places[i]] = cells[i];
    }
  }
  return all;
}

double Study::mean(const std::function<double(std::size_t)>& value) const {
  double sum = 0;
  double count = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].given) continue;
    sum += value(row);
    ++count;
  }
  return sum / count;
}

double Study::accuracy() const {
  const std::vector<std::string> labels = results().at("label");
  return mean([&](std::size_t row) { return labels[row] == rows[row].truth; });
}

}  // namespace labelmesh::test
