#include "config/data.hpp"

namespace labelmesh::config {

void read(Section& section, Data& data) {
  section.text("label_column", data.label_column);
  section.text("id_column", data.id_column);
  section.texts("ignore_columns", data.ignore_columns);
  section.texts("unlabelled", data.unlabelled);
  section.choice("scale", data.scale, scale_names);
  section.choice("metric", data.metric, metric_names);
  section.texts("number_columns", data.number_columns);
  section.texts("category_columns", data.category_columns);
  section.choice("decimal_mark", data.decimal_mark, decimal_mark_names);
  section.text("encoding", data.encoding);
  section.text("subject_column", data.subject_column);
}

}  // namespace labelmesh::config
