#pragma once

#include "python/bridge.hpp"
#include "scenarios/scenario.hpp"

namespace askbench::python {

/// From a file or a dict. `arrays` has, for each data path that is not a file, a `Loan` as the
/// package's loans.py makes it.
std::shared_ptr<Scenario> load(const py::object& source, const py::dict& settings,
                               const py::dict& arrays, const py::list& classes);

}  // namespace askbench::python
