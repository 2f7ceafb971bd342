#include "python/bridge.hpp"

#include <fmt/core.h>

#include "sim/error.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench::python {
namespace {

using Reals = py::array_t<double, py::array::c_style | py::array::forcecast>;

template <class T>
py::array view_of(const T* data, const std::vector<std::size_t>& shape,
                  std::shared_ptr<const void> owner) {
  using Owner = std::shared_ptr<const void>;
  const py::capsule keeper(new Owner(std::move(owner)),
                           [](void* kept) { delete static_cast<Owner*>(kept); });
  py::array_t<T> array(shape, data, keeper);
  array.attr("flags").attr("writeable") = false;
  return array;
}

Item to_item(py::handle object) {
  const Py_ssize_t item =
      PyIndex_Check(object.ptr()) != 0 ? PyNumber_AsSsize_t(object.ptr(), nullptr) : -1;
  PyErr_Clear();
  if (item < 0 || item > std::numeric_limits<Item>::max())
    throw IllegalMove(
        fmt::format("{} is not an item's number", printable(py::repr(object).cast<std::string>())));
  return static_cast<Item>(item);
}

std::unique_ptr<Coverage> coverage_of(const ObjectiveView& view, const std::vector<Item>& prefix) {
  if (view.trial.expired()) throw py::value_error("this objective's trial has ended");
  auto coverage = view.objective->start();
  std::vector<bool> used(view.items);
  for (const Item item : prefix) {
    if (item >= view.items)
      throw py::index_error(fmt::format("there is no item {} among {}", item, view.items));
    if (!used[item] && coverage->deficit() > 0) coverage->add(item);
    used[item] = true;
  }
  return coverage;
}

Reals dense(py::handle object) {
  const bool sparse = !py::isinstance<py::array>(object) && py::hasattr(object, "toarray");
  return {sparse ? object.attr("toarray")() : py::reinterpret_borrow<py::object>(object)};
}

}  // namespace

Shared share(py::object object) {
  return {new py::object(std::move(object)), [](const py::object* held) {
            const Gil gil;
            delete held;
          }};
}

py::object helper(const char* name) { return py::module_::import("askbench._bridge").attr(name); }

void rethrow(const py::error_already_set& error) {
  throw std::runtime_error(
      helper("describe_error")(error.value(), error.trace() ? error.trace() : py::none())
          .cast<std::string>());
}

py::object to_python(const Value& value) {
  return py::module_::import("json").attr("loads")(to_json(value));
}

Value to_value(py::handle object) {
  if (object.is_none()) return {};
  if (py::isinstance<py::bool_>(object)) return object.cast<bool>();
  if (py::isinstance<py::int_>(object)) return object.cast<std::int64_t>();
  if (py::isinstance<py::float_>(object)) return object.cast<double>();
  if (py::isinstance<py::str>(object)) return object.cast<std::string>();
  if (py::isinstance<py::dict>(object)) {
    Value::Table table;
    for (const auto& [key, entry] : object.cast<py::dict>())
      table.emplace_back(py::str(key), to_value(entry));
    return table;
  }
  if (!py::isinstance<py::list>(object))
    throw py::type_error("a scenario cannot hold " + py::repr(object).cast<std::string>());
  Value::List list;
  for (const py::handle element : object) list.push_back(to_value(element));
  return list;
}

py::object to_python(const std::shared_ptr<const Matrix>& matrix) {
  if (const SparseRows* sparse = matrix->sparse()) {
    return helper("csr")(view_of(sparse->values.data(), {sparse->values.size()}, matrix),
                         view_of(sparse->columns.data(), {sparse->columns.size()}, matrix),
                         view_of(sparse->starts.data(), {sparse->starts.size()}, matrix),
                         matrix->columns());
  }
  // Rows may be computed as they are read, so all trials share one copy of them.
  const auto& values = matrix->derived().get("all values", [&] {
    std::vector<double> all(matrix->rows() * matrix->columns());
    for (std::size_t row = 0; row < matrix->rows(); ++row)
      matrix->read(row, std::span(all).subspan(row * matrix->columns(), matrix->columns()));
    return all;
  });
  return view_of(values.data(), {matrix->rows(), matrix->columns()}, matrix);
}

bool holds(py::handle object, std::span<const double> values) {
  const Reals array = dense(object);
  return std::ranges::equal(std::span(array.data(), array.size()), values);
}

std::vector<double> to_reals(py::handle object) {
  const Reals array = dense(object);
  std::vector values(array.data(), array.data() + array.size());
  if (!std::ranges::all_of(values,
                           [](double value) { return std::abs(value) <= types::largest_real; }))
    throw std::runtime_error("an array holds a value that is not a finite number");
  return values;
}

std::shared_ptr<const Matrix> to_matrix(py::handle object) {
  const Reals array = dense(object);
  if (array.ndim() != 2 || array.size() == 0)
    throw std::runtime_error("features must be a matrix, with a row for each item");
  return std::make_shared<DenseMatrix>(array.shape(1), to_reals(array));
}

void report_series(const py::object& component, Recorder& recorder) {
  for (const py::handle series : component.attr("series")) {
    const py::object name = py::getattr(series, "name", series);
    if (const auto text = name.cast<std::string>(); recorder.wants(text))
      recorder.set(text, py::float_(component.attr(name)));
  }
}

double ObjectiveView::value(const std::vector<Item>& prefix) const {
  const double deficit = coverage_of(*this, prefix)->deficit();
  return deficit == 0 ? 1 : 1 - deficit / objective->need();
}

py::array_t<double> ObjectiveView::gains(const std::vector<Item>& prefix) const {
  std::vector<double> gains(items);
  if (const auto coverage = coverage_of(*this, prefix); coverage->deficit() > 0)
    rule_gains(GainRule::cumulative, *objective, *coverage, gains);
  return py::array_t<double>(static_cast<py::ssize_t>(items), gains.data());
}

template <>
View<Search>::View(py::handle self, const Search::Setup& setup)
    : self_(self),
      setup_(setup),
      shown_(setup.features),
      closed_(static_cast<py::ssize_t>(setup.features->rows())) {
  std::fill_n(closed_.mutable_data(), closed_.size(), false);
  const py::list given;
  for (const auto& [item, reward] : setup.start) {
    given.attr("append")(py::make_tuple(item, reward));
    closed_.mutable_at(item) = !setup.repeats;
  }
  self.attr("features") = to_python(setup.features);
  self.attr("given") = given;
  self.attr("closed") = closed_;
  self.attr("marks") = py::list();
}

template <>
void View<Search>::show(const Search::Context& context) {
  if (context.arms == shown_) return;
  shown_ = context.arms;
  self_.attr("features") = to_python(context.arms);
}

template <>
Item View<Search>::action(py::handle move) {
  const Item item = to_item(move);
  if (!setup_.repeats && item < closed_.size()) closed_.mutable_data()[item] = true;
  return item;
}

template <>
py::object View<Search>::answer(const Search::Feedback& feedback) {
  show({feedback.arms ? feedback.arms : setup_.features, {}});
  if (std::exchange(marked_, !feedback.marks.empty()) || marked_)
    self_.attr("marks") = feedback.marks;
  return py::float_(feedback.reward);
}

template <>
View<Adaptation>::View(py::handle self, const Adaptation::Setup& setup)
    : self_(self), setup_(setup) {
  const py::array labels =
      view_of(setup.source.labels->data(), {setup.source.labels->size()}, setup.source.labels);
  self.attr("source") = to_python(setup.source.points);
  self.attr("source_labels") =
      setup.classes.empty() ? py::object(labels) : labels.attr("astype")("int64");
  self.attr("target") = to_python(setup.target);
  self.attr("classes") = setup.classes;
  self.attr("arriving") = py::none();
}

template <>
void View<Adaptation>::show(const Adaptation::Context& context) {
  if (context.arriving) self_.attr("arriving") = *context.arriving;
}

template <>
Item View<Adaptation>::action(py::handle move) {
  return to_item(move);
}

template <>
py::object View<Adaptation>::answer(const Adaptation::Feedback& feedback) {
  return setup_.classes.empty() ? py::cast(feedback.label)
                                : py::cast(static_cast<std::int64_t>(feedback.label));
}

template <>
View<Cover>::View(py::handle self, const Cover::Setup& setup) : self_(self), setup_(setup) {
  self.attr("items") = setup.items();
  self.attr("costs") = setup.costs;
  self.attr("advice") = py::list();
}

template <>
void View<Cover>::show(const Cover::Context& context) {
  if (context.advice) self_.attr("advice") = *context.advice;
}

template <>
Cover::Action View<Cover>::action(py::handle move) {
  Cover::Action order;
  order.reserve(setup_.items());
  for (const py::handle item : py::isinstance<py::array>(move)
                                   ? move.attr("tolist")()
                                   : py::reinterpret_borrow<py::object>(move))
    order.push_back(to_item(item));
  return order;
}

template <>
py::object View<Cover>::answer(const Cover::Feedback& feedback) {
  show({feedback.advice});
  if (setup_.partial) return py::cast(feedback.shortfalls);
  py::list objectives;
  for (const auto& objective : feedback.objectives)
    objectives.append(ObjectiveView{objective, setup_.items(), alive_});
  return objectives;
}

}  // namespace askbench::python
