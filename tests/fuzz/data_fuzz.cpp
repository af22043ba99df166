#include "io/data/array.hpp"
#include "io/data/column_survey.hpp"
#include "io/data/label_collector.hpp"
#include "io/data/table_features.hpp"

// Any bytes, as a data file and as a labels file, give rows or an InputError.
namespace labelmesh::io {
namespace {

void read_all(const math::Features& features) {
  Matrix rows(features.rows(), features.columns());
  features.read(0, rows);
  if (rows.array().isInf().any()) std::abort();
}

void read_as_data(const InputFile& file, config::Task task) {
  if (Array::recognises(file)) {
    const Array array(file);
    array.text(array.rows() - 1);
    array.require_numbers();
    read_all(array);
    return;
  }
  const Table table(file, {});
  table.row_text(table.rows() - 1, table.label_column());
  const Survey survey{"site", table.rows(), table.columns(), true, survey_columns(table, {})};
  read_all(TableFeatures(table, agree_on_columns({&survey, 1}, {}), "site"));
  const SiteLabels labels = labels_in_table(table, {}, task);
  agree_on_classes({&labels, 1});
}

void read_as_labels(const InputFile& file, config::Task task) {
  static const Table data(InputFile("data", "id,x\n1,1\n2,1\n3,1\n"), {});
  labels_in_file(file, data.rows(), &data, {}, task);
}

}  // namespace
}  // namespace labelmesh::io

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace labelmesh;
  const io::InputFile file("fuzz", std::string(bytes, bytes + size));
  for (const auto read : {io::read_as_data, io::read_as_labels}) try {
      read(file, size % 4 == 0 ? config::Task::regression : config::Task::classification);
    } catch (const InputError&) {
      continue;
    }
  return 0;
}
