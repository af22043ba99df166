#include "config/data.hpp"

namespace labelmesh::config {

void read(Section& section, Data& data) {
  section.text("label_column", data.label_column);
  section.text("id_column", data.id_column);
  section.texts("ignore_columns", data.ignore_columns);
  section.texts("unlabelled", data.unlabelled);
  section.choice("scale", data.scale, {"auto", "standard", "none"});
  section.choice("metric", data.metric, {"euclidean", "cosine"});
}

}  // namespace labelmesh::config
