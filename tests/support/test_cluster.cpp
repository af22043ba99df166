#include "tests/support/test_cluster.hpp"

#include <fmt/format.h>

#include "math/random.hpp"

namespace labelmesh::test {

TestCluster::TestCluster(const ClusterShape& shape) : shape_(shape) {
  math::Random random(shape.seed);
  rows_ = math::gaussian(shape.rows, shape.columns, random);
  std::string header = "id,label";
  for (Index column = 0; column < shape.columns; ++column) header += fmt::format(",x{}", column);
  std::vector<std::string> files(shape.sites, header + "\n");
  for (Index row = 0; row < shape.rows; ++row) {
    const Index steps_out = 1 + row % shape.classes / shape.columns;
    rows_(row, row % shape.classes % shape.columns) += 3.5F * float(steps_out);
    files[site_of(row)] += fmt::format(
        "{},{},{}\n", id_of(row), row < shape.labels * shape.classes ? fmt::format("c{}", row % shape.classes) : "",
        fmt::join(std::span(&rows_(row, 0), shape.columns), ","));
  }
  for (Index site = 0; site < shape.sites; ++site) folder_.write(fmt::format("site{}.csv", site), files[site]);
  configure("");
}

void TestCluster::configure(const std::string& tables, const std::vector<std::string>& client_lines) const {
  std::string text;
  for (Index site = 0; site < shape_.sites; ++site)
    text += fmt::format("[[client]]\nname = \"site{0}\"\ndata = \"site{0}.csv\"\n{1}\n", site,
                        site < std::ssize(client_lines) ? client_lines[site] : "");
  folder_.write("cluster.toml", text + tables + "\n");
}

std::string TestCluster::newest(const std::string& name) const {
  const std::string failed = folder_.read("out/failed/" + name);
  return failed.empty() ? folder_.read("out/" + name) : failed;
}

io::Json TestCluster::summary() const { return io::Json::parse(newest("summary.json")); }

std::vector<io::Json> TestCluster::events(const std::string& kind) const {
  std::vector<io::Json> found;
  std::istringstream lines(newest("events.jsonl"));
  for (std::string line; std::getline(lines, line) && !lines.eof();)
    if (line.starts_with(R"({"event":")" + kind + '"')) found.push_back(io::Json::parse(line));
  return found;
}

bool TestCluster::await(const std::string& kind, const io::Json& fields) const {
  const auto matches = [&](const io::Json& event) {
    io::Json with_fields = event;
    with_fields.update(fields);
    return with_fields == event;
  };
  return eventually([&] { return std::ranges::any_of(events(kind), matches); });
}

pid_t TestCluster::pid_of(const std::string& node) const {
  const auto found = processes_with({"node", file(), node});
  return found.empty() ? 0 : found.front();
}

bool TestCluster::leaves_no_process() const {
  return eventually([this] { return processes_with({file()}).empty(); }, 10);
}

std::vector<std::string> TestCluster::labels() const {
  std::vector<std::istringstream> files;
  std::string cell;
  for (Index site = 0; site < shape_.sites; ++site)
    std::getline(files.emplace_back(folder_.read(fmt::format("out/site{}/labels.csv", site))), cell);
  std::vector<std::string> labels(shape_.rows);
  for (Index row = 0; row < shape_.rows; ++row) {
    auto& file = files[site_of(row)];
    if (std::getline(file, cell, ',') && cell == id_of(row)) std::getline(file, labels[row], ',');
    std::getline(file, cell);
  }
  return labels;
}

double TestCluster::agreement(const std::vector<std::string>& earlier) const {
  const auto now = labels();
  Index same = 0;
  for (Index row = 0; row < shape_.rows; ++row) same += !now[row].empty() && now[row] == earlier.at(row);
  return double(same) / double(shape_.rows);
}

double TestCluster::accuracy() const {
  std::vector<std::string> truth;
  for (Index row = 0; row < shape_.rows; ++row) truth.push_back(fmt::format("c{}", row % shape_.classes));
  return agreement(truth);
}

std::vector<std::string> TestCluster::undisturbed_labels(const std::string& tables) const {
  configure(tables);
  if (const Finished finished = run(); finished.status != 0) throw std::runtime_error(finished.errors);
  auto found = labels();
  remove_all(folder_ / "out");
  return found;
}

}  // namespace labelmesh::test
