#include "analysis/storage/hdf5_arrays.hpp"

#include <H5DSpublic.h>

#include <algorithm>

namespace askbench::hdf5 {
namespace {

template <class T>
H5::DataType type_of() {
  if constexpr (std::is_same_v<T, std::string>) {
    const H5::StrType text(H5::PredType::C_S1, H5T_VARIABLE);
    text.setCset(H5T_CSET_UTF8);
    return text;
  } else if constexpr (std::is_same_v<T, double>) {
    return H5::PredType::NATIVE_DOUBLE;
  } else {
    return sizeof(T) == 1 ? H5::PredType::NATIVE_INT8 : H5::PredType::NATIVE_INT64;
  }
}

/// HDF5 would clear two megabytes for each array of text, however short.
H5::DSetMemXferPropList small_buffers() {
  const H5::DSetMemXferPropList transfer;
  transfer.setBuffer(std::size_t{1} << 14U, nullptr, nullptr);
  return transfer;
}

/// Calls `write` with the values as HDF5 wants them in memory.
template <class T, class Write>
void with_buffer(const std::vector<T>& values, const Write& write) {
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<const char*> pointers;
    std::ranges::transform(values, std::back_inserter(pointers), &std::string::c_str);
    write(static_cast<const void*>(pointers.data()));
  } else {
    write(values.data());
  }
}

/// The values that `read` puts into a buffer.
template <class T, class Read>
std::vector<T> from_buffer(std::size_t size, const Read& read) {
  std::vector<T> values(size);
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<char*> pointers(size);
    read(static_cast<void*>(pointers.data()));
    for (std::size_t i = 0; i < size; ++i) {
      if (pointers[i] != nullptr) values[i] = pointers[i];
      H5free_memory(pointers[i]);
    }
  } else {
    read(values.data());
  }
  return values;
}

template <class T>
H5::DataSet write_shaped(const H5::Group& group, const std::string& name,
                         const std::vector<hsize_t>& shape, const std::vector<T>& values) {
  const H5::DataSpace space(static_cast<int>(shape.size()), shape.data());
  H5::DataSet array = group.createDataSet(name, type_of<T>(), space);
  with_buffer(values, [&](const void* buffer) {
    array.write(buffer, type_of<T>(), H5::DataSpace::ALL, H5::DataSpace::ALL, small_buffers());
  });
  return array;
}

void check(herr_t status) {
  if (status < 0) throw H5::DataSetIException("H5DS", "a dimension scale could not be set");
}

std::vector<hsize_t> shape_of(const Axes& axes) {
  std::vector<hsize_t> shape;
  std::ranges::transform(axes, std::back_inserter(shape), size_of);
  return shape;
}

H5::DataSet attached(const H5::DataSet& array, const Axes& axes) {
  for (unsigned axis = 0; axis < axes.size(); ++axis)
    check(H5DSattach_scale(array.getId(), axes[axis].getId(), axis));
  return array;
}

}  // namespace

H5::H5File open_file(const std::string& path, unsigned mode) {
  H5::Exception::dontPrint();
  const H5::FileAccPropList access;
  H5Pset_file_locking(access.getId(), false, true);
  // HDF5 treats all the opens of a file through one driver as one, and fails the second if their
  // modes or locking flags differ. h5py and netCDF4 may share this library; they use another
  // driver.
  if (mode == H5F_ACC_RDONLY) access.setStdio();
  return {path, mode, H5::FileCreatPropList::DEFAULT, access};
}

std::string link_name(std::string text) {
  std::ranges::replace(text, '/', '_');
  return text;
}

H5::DataSet declare_array(const H5::Group& group, const std::string& name, const Axes& axes) {
  const std::vector<hsize_t> shape = shape_of(axes);
  return attached(group.createDataSet(name, type_of<double>(),
                                      H5::DataSpace(static_cast<int>(shape.size()), shape.data())),
                  axes);
}

std::size_t allocate_array(const H5::DataSet& array) {
  const H5::DataSpace first = array.getSpace();
  const std::vector<hsize_t> origin(static_cast<std::size_t>(first.getSimpleExtentNdims()));
  first.selectElements(H5S_SELECT_SET, 1, origin.data());
  const double value = 0;
  array.write(&value, type_of<double>(), H5::DataSpace(), first);
  return array.getOffset();
}

template <class T>
H5::DataSet write_array(const H5::Group& group, const std::string& name, const Axes& axes,
                        const std::vector<T>& values) {
  return attached(write_shaped(group, name, shape_of(axes), values), axes);
}

template <class T>
H5::DataSet write_axis(const H5::Group& group, const std::string& name,
                       const std::vector<T>& coordinates) {
  const H5::DataSet axis = write_shaped(group, name, {coordinates.size()}, coordinates);
  check(H5DSset_scale(axis.getId(), name.c_str()));
  return axis;
}

template <class T>
void write_attribute(const H5::H5Object& owner, const std::string& name,
                     const std::vector<T>& values) {
  if (values.empty()) return;
  const hsize_t size = values.size();
  const H5::Attribute attribute = owner.createAttribute(
      name, type_of<T>(), size == 1 ? H5::DataSpace() : H5::DataSpace(1, &size));
  with_buffer(values, [&](const void* buffer) { attribute.write(type_of<T>(), buffer); });
}

std::size_t size_of(const H5::DataSet& array) {
  return static_cast<std::size_t>(array.getSpace().getSimpleExtentNpoints());
}

template <class T>
std::vector<T> read_array(const H5::DataSet& array, std::size_t size) {
  if (size_of(array) != size) {
    throw H5::DataSetIException("read_array", array.getObjName() + " has the wrong size");
  }
  return from_buffer<T>(size, [&](void* buffer) {
    array.read(buffer, type_of<T>(), H5::DataSpace::ALL, H5::DataSpace::ALL, small_buffers());
  });
}

template <class T>
std::vector<T> read_attribute(const H5::H5Object& owner, const std::string& name) {
  if (!owner.attrExists(name)) return {};
  const H5::Attribute attribute = owner.openAttribute(name);
  return from_buffer<T>(static_cast<std::size_t>(attribute.getSpace().getSimpleExtentNpoints()),
                        [&](void* buffer) { attribute.read(type_of<T>(), buffer); });
}

#define ASKBENCH_INSTANTIATE(T)                                                                  \
  template H5::DataSet write_array(const H5::Group&, const std::string&, const Axes&,            \
                                   const std::vector<T>&);                                       \
  template H5::DataSet write_axis(const H5::Group&, const std::string&, const std::vector<T>&);  \
  template void write_attribute(const H5::H5Object&, const std::string&, const std::vector<T>&); \
  template std::vector<T> read_array(const H5::DataSet&, std::size_t);                           \
  template std::vector<T> read_attribute(const H5::H5Object&, const std::string&)

ASKBENCH_INSTANTIATE(double);
ASKBENCH_INSTANTIATE(std::int64_t);
ASKBENCH_INSTANTIATE(std::int8_t);
ASKBENCH_INSTANTIATE(std::string);

}  // namespace askbench::hdf5
