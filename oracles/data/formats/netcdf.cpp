#include "oracles/data/formats/netcdf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "oracles/data/formats/format.hpp"

namespace askbench {
namespace {

/// Empty if there is no such attribute. It must hold `count` numbers, or any number if that is 0.
std::vector<double> number_attribute(const H5::DataSet& dataset, const char* name,
                                     std::size_t count) {
  if (!dataset.attrExists(name)) return {};
  const H5::Attribute attribute = dataset.openAttribute(name);
  const auto size = static_cast<std::size_t>(attribute.getSpace().getSimpleExtentNpoints());
  const H5T_class_t kind = attribute.getTypeClass();
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) || size == 0 || (count != 0 && size != count)) {
    throw FormatError(fmt::format("its attribute {} is not {}", name,
                                  count == 2 ? "a pair of numbers" : "a number"));
  }
  std::vector<double> numbers(size);
  attribute.read(H5::PredType::NATIVE_DOUBLE, numbers.data());
  return numbers;
}

/// What the netCDF library leaves in the unwritten cells of a variable that has no `_FillValue`.
/// Every value of a single byte is valid.
std::vector<double> default_fill(const H5::DataSet& variable) {
  const H5::DSetCreatPropList creation = variable.getCreatePlist();
  const bool netcdf = variable.attrExists("DIMENSION_LIST") || is_netcdf_coordinate(variable);
  if (!netcdf || variable.getDataType().getSize() == 1 ||
      creation.isFillValueDefined() != H5D_FILL_VALUE_USER_DEFINED) {
    return {};
  }
  double fill = 0;
  creation.getFillValue(H5::PredType::NATIVE_DOUBLE, &fill);
  // All of netCDF's defaults are at least this large. A smaller one was set by another library.
  return std::abs(fill) >= 32767 ? std::vector{fill} : std::vector<double>{};
}

}  // namespace

std::string text_attribute(const H5::DataSet& dataset, const char* name) {
  std::string text;
  if (!dataset.attrExists(name)) return text;
  const H5::Attribute attribute = dataset.openAttribute(name);
  if (attribute.getTypeClass() == H5T_STRING && attribute.getSpace().getSimpleExtentNpoints() == 1)
    attribute.read(attribute.getStrType(), text);
  return text;
}

NetcdfEncoding::NetcdfEncoding(const H5::DataSet& variable) {
  const H5T_class_t kind = variable.getTypeClass();
  if (kind == H5T_ENUM) return;
  const std::size_t size = variable.getDataType().getSize();
  if (kind == H5T_INTEGER && text_attribute(variable, "_Unsigned") == "true")
    wrap_ = std::exp2(8 * static_cast<double>(size));
  // These attributes are compared with stored numbers, so they are rounded as those were.
  const auto as_stored = [&](const char* name, std::size_t count) {
    std::vector<double> numbers = number_attribute(variable, name, count);
    for (double& number : numbers)
      number = kind == H5T_FLOAT && size == 4 ? static_cast<float>(number) : unwrapped(number);
    return numbers;
  };
  missing_ = as_stored("_FillValue", 1);
  if (missing_.empty() && wrap_ == 0) missing_ = default_fill(variable);
  std::ranges::copy(as_stored("missing_value", 0), std::back_inserter(missing_));
  std::erase_if(missing_, [](double mark) { return std::isnan(mark); });

  for (const double scale : number_attribute(variable, "scale_factor", 1)) scale_ = scale;
  for (const double offset : number_attribute(variable, "add_offset", 1)) offset_ = offset;
  // Against the conventions, some files give the range of packed data in unpacked units. The type
  // gives that away, and such a range is passed over, as netCDF4-python does.
  const auto limits = [&](const char* name, std::size_t count) {
    const bool unpacked_units = (scale_ != 1 || offset_ != 0) && variable.attrExists(name) &&
                                variable.openAttribute(name).getTypeClass() != kind;
    return unpacked_units ? std::vector<double>{} : as_stored(name, count);
  };
  for (const double least : limits("valid_min", 1)) least_ = least;
  for (const double most : limits("valid_max", 1)) most_ = most;
  if (const std::vector<double> range = limits("valid_range", 2); !range.empty()) {
    least_ = range[0];
    most_ = range[1];
  }
}

void NetcdfEncoding::decode(std::span<double> numbers) const {
  for (double& number : numbers) {
    const double stored = unwrapped(number);
    const bool missing =
        stored < least_ || stored > most_ || std::ranges::count(missing_, stored) > 0;
    number = missing ? std::nan("") : stored * scale_ + offset_;
  }
}

bool is_netcdf_coordinate(const H5::DataSet& dataset) {
  return text_attribute(dataset, "CLASS") == "DIMENSION_SCALE";
}

bool is_bare_netcdf_dimension(const H5::DataSet& dataset) {
  return text_attribute(dataset, "NAME")
      .starts_with("This is a netCDF dimension but not a netCDF variable");
}

}  // namespace askbench
