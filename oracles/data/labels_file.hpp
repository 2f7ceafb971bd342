#pragma once

#include "oracles/data/formats/format.hpp"

namespace askbench {

/// The labels in a table's `labels` file, in the order of the table's rows. If both files have a
/// column of ids under one name, rows are matched by it. Otherwise they are paired by position,
/// which is refused if other columns show it to be wrong.
Labels read_labels_file(const Parameters& description, const Content& table, const Inputs& inputs);

/// Whether two columns have one name in their files' headers.
bool same_header(const KeyColumn& first, const KeyColumn& second);

/// Whether each row has a value that no other has.
bool all_distinct(const Labels& column);

}  // namespace askbench
