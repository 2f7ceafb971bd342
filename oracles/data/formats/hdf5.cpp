#include <H5Cpp.h>
#include <H5LTpublic.h>
#include <fmt/core.h>

#include <algorithm>

#include "oracles/data/formats/archive.hpp"
#include "oracles/data/formats/netcdf.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// While it lives, HDF5 prints no errors, and the causes of the last one are kept here. They must
/// be taken as it happens: the next call to HDF5, even from a destructor, clears them.
class Hdf5Errors {
 public:
  Hdf5Errors() { H5Eset_auto2(H5E_DEFAULT, note, this); }
  Hdf5Errors(const Hdf5Errors&) = delete;
  Hdf5Errors& operator=(const Hdf5Errors&) = delete;
  ~Hdf5Errors() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

  [[noreturn]] void refuse() const {
    const auto mentioning = [&](std::string_view words) {
      return std::ranges::find_if(causes_, [&](const std::string& cause) {
        return cause.find(words) != std::string::npos;
      });
    };
    if (const auto cause = mentioning("version"); cause != causes_.end()) {
      throw FormatError(fmt::format(
          "it uses a newer HDF5 format than this HDF5 {}.{} reads ({}); save it for older readers, "
          "in h5py with libver=\"earliest\", or as NPZ",
          H5_VERS_MAJOR, H5_VERS_MINOR, printable(*cause)));
    }
    if (const auto cause = mentioning("not registered"); cause != causes_.end()) {
      throw FormatError(fmt::format(
          "it is compressed by a filter that this HDF5 lacks ({}); save it with gzip or none",
          printable(*cause)));
    }
    if (mentioning("open for write") != causes_.end())
      throw FormatError(
          "the program that writes it has not closed it; if that has ended, see h5clear");
    throw FormatError(fmt::format("HDF5 cannot read it; it may be truncated or damaged ({})",
                                  causes_.empty() ? "no cause given" : printable(causes_[0])));
  }

 private:
  static herr_t note(hid_t stack, void* self) {
    auto& causes = static_cast<Hdf5Errors*>(self)->causes_;
    causes.clear();
    const auto add = [](unsigned, const H5E_error2_t* error, void* list) -> herr_t {
      if (error->desc != nullptr)
        static_cast<std::vector<std::string>*>(list)->emplace_back(error->desc);
      return 0;
    };
    return H5Ewalk2(stack, H5E_WALK_UPWARD, add, &causes);
  }

  std::vector<std::string> causes_;  ///< The innermost first.
};

template <class Work>
auto translating_errors(const Work& work) {
  const Hdf5Errors errors;
  try {
    return work();
  } catch (const H5::Exception&) {
    errors.refuse();
  }
}

/// The file's hash, which names the results, would miss a change to values that lie elsewhere.
[[noreturn]] void refuse_other_file(std::string_view how) {
  throw FormatError(fmt::format(
      "it {}, so its values are not in this file; name the file that holds them, or copy them into "
      "a plain dataset (in h5py, new[\"X\"] = old[\"X\"][...])",
      how));
}

void read_variable_strings(const H5::DataSet& dataset, Array& array) {
  array.element = {'S', sizeof(char*)};
  std::vector<char*> pointers(allocate_values(array).size() / sizeof(char*));
  dataset.read(static_cast<void*>(pointers.data()), dataset.getDataType());
  std::vector<std::string> texts;
  for (char* pointer : pointers) {
    texts.emplace_back(pointer == nullptr ? "" : pointer);
    H5free_memory(pointer);
  }
  array = text_array(texts, array.shape);
}

Array read_dataset(const H5::DataSet& dataset) {
  std::vector<hsize_t> shape(static_cast<std::size_t>(dataset.getSpace().getSimpleExtentNdims()));
  dataset.getSpace().getSimpleExtentDims(shape.data());
  Array array{{}, {shape.begin(), shape.end()}, {}};
  const H5::DataType stored = dataset.getDataType();
  const auto read_as = [&](char kind, const H5::DataType& type) {
    array.element = {kind, type.getSize()};
    const std::span<char> values = allocate_values(array);
    dataset.read(values.data(), type);
    return values;
  };
  const H5T_class_t kind = stored.getClass();
  if (kind == H5T_STRING && stored.isVariableStr()) {
    read_variable_strings(dataset, array);
  } else if (kind == H5T_STRING) {
    read_as('S', stored);
  } else if (kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM) {
    throw FormatError("its values are records or references; expected real or whole numbers");
  } else if (const NetcdfEncoding encoding(dataset); !encoding.plain()) {
    const std::span<char> values = read_as('f', H5::PredType::NATIVE_DOUBLE);
    encoding.decode({reinterpret_cast<double*>(values.data()), values.size() / sizeof(double)});
  } else if (stored.getSize() <= (kind == H5T_FLOAT ? 4 : 2)) {  // A float holds these exactly.
    read_as('f', H5::PredType::NATIVE_FLOAT);
  } else {
    read_as('f', H5::PredType::NATIVE_DOUBLE);
  }
  return array;
}

class Hdf5 final : public Archive {
 public:
  /// It reads the bytes that were hashed and not the path, so it also takes no lock.
  explicit Hdf5(Bytes bytes) : bytes_(std::move(bytes)), file_(open_image(bytes_.view)) {
    H5Idec_ref(file_.getId());  // H5File took a reference of its own.
  }

  std::string format() const override { return "HDF5"; }

  std::vector<std::string> names() const override {
    return translating_errors([&] {
      std::vector<std::string> names = links();
      std::erase_if(names, [&](const std::string& name) {
        // What cannot be opened is listed all the same, so that asking for it gives the reason.
        const Followed object = follow(name);
        return object.dataset ? is_bare_netcdf_dimension(*object.dataset) : object.opened;
      });
      return names;
    });
  }

  bool is_coordinate(const std::string& name) const override {
    return translating_errors([&] {
      const Followed object = follow(name);
      return object.dataset && is_netcdf_coordinate(*object.dataset);
    });
  }

  Array array(const std::string& name) const override {
    return translating_errors([&] {
      const Followed object = follow(name);
      refuse_outside_values(object);
      if (!object.dataset) throw H5::DataSetIException();
      return read_dataset(*object.dataset);
    });
  }

  void refuse_any_outside_values() const {
    for (const std::string& name : links()) refuse_outside_values(follow(name));
  }

  bool holds_matlab_numbers(const std::string& name) const {
    const std::optional<H5::DataSet> dataset = follow(name).dataset;
    if (!dataset || dataset->attrExists("MATLAB_empty") ||
        dataset->attrExists("MATLAB_object_decode"))
      return false;
    const std::string kind = text_attribute(*dataset, "MATLAB_class");
    return kind.empty() || kind == "double" || kind == "single" || kind == "logical" ||
           kind.starts_with("int") || kind.starts_with("uint");
  }

 private:
  /// What a name leads to, without leaving the file.
  struct Followed {
    bool opened = false;
    std::optional<H5::DataSet> dataset{};
    std::optional<std::string> other_file{};  ///< Where an external link on the way points.
  };

  static hid_t open_image(std::string_view bytes) {
    // HDF5 does not write to an image that is opened for reading.
    const hid_t file =
        H5LTopen_file_image(const_cast<char*>(bytes.data()), bytes.size(),
                            H5LT_FILE_IMAGE_DONT_COPY | H5LT_FILE_IMAGE_DONT_RELEASE);
    if (file < 0) throw H5::FileIException();
    return file;
  }

  std::vector<std::string> links() const {
    std::vector<std::string> names;
    const auto note = [](hid_t, const char* name, const H5L_info_t*, void* found) -> herr_t {
      static_cast<std::vector<std::string>*>(found)->emplace_back(name);
      return 0;
    };
    if (H5Lvisit(file_.getId(), H5_INDEX_NAME, H5_ITER_INC, note, &names) < 0)
      throw H5::FileIException();
    return names;
  }

  Followed follow(const std::string& name) const {
    Followed followed;
    const auto stop = [](const char*, const char*, const char* other_file, const char*, unsigned*,
                         hid_t, void* found) -> herr_t {
      static_cast<Followed*>(found)->other_file = other_file;
      return -1;
    };
    const H5::LinkAccPropList access;
    H5Pset_elink_cb(access.getId(), stop, &followed);
    const hid_t object = H5Oopen(file_.getId(), name.c_str(), access.getId());
    followed.opened = object >= 0;
    if (!followed.opened) return followed;
    if (H5Iget_type(object) == H5I_DATASET) followed.dataset.emplace(object);
    H5Oclose(object);
    return followed;
  }

  static void refuse_outside_values(const Followed& object) {
    if (object.other_file)
      refuse_other_file("is an external link to " + printable(*object.other_file));
    if (!object.dataset) return;
    const H5::DSetCreatPropList creation = object.dataset->getCreatePlist();
    if (creation.getLayout() == H5D_VIRTUAL) refuse_other_file("is a virtual dataset");
    if (creation.getExternalCount() > 0) refuse_other_file("uses external storage");
  }

  Bytes bytes_;
  H5::H5File file_;
};

}  // namespace

bool is_hdf5(std::string_view bytes) {
  // The signature follows a user block of 0, 512, 1024, 2048, ... bytes.
  for (std::size_t at = 0; at < bytes.size(); at = std::max<std::size_t>(512, 2 * at)) {
    if (bytes.substr(at).starts_with("\x89HDF\r\n\x1a\n")) return true;
  }
  return false;
}

std::unique_ptr<Archive> open_hdf5(const Bytes& bytes) {
  return translating_errors([&] { return std::make_unique<Hdf5>(bytes); });
}

void refuse_values_outside_hdf5(const Bytes& bytes) {
  translating_errors([&] { Hdf5(bytes).refuse_any_outside_values(); });
}

std::optional<Array> read_matlab_dataset(const Bytes& bytes, const std::string& name) {
  return translating_errors([&]() -> std::optional<Array> {
    const Hdf5 file(bytes);
    if (!file.holds_matlab_numbers(name)) return std::nullopt;
    Array array = file.array(name);
    std::ranges::reverse(array.shape);
    array.column_major = true;
    return array;
  });
}

}  // namespace askbench
