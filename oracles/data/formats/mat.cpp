// MATLAB's MAT files, of versions 4, 5 (which -v6 and -v7 also write) and 7.3, through matio.

#include <fmt/core.h>
#include <matio.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <utility>

#include "oracles/data/formats/archive.hpp"
#include "oracles/data/formats/mat_layout.hpp"
#include "sim/settings/value_text.hpp"

namespace askbench {
namespace {

/// matio reports most faults only through its log.
thread_local std::string matio_complaint;

void note_matio_complaint(int level, char* message) {
  if ((level & (MATIO_LOG_LEVEL_ERROR | (MATIO_LOG_LEVEL_CRITICAL))) != 0)
    matio_complaint = message;
}

[[noreturn]] void refuse_mat() {
  throw FormatError(
      fmt::format("matio cannot read it; it may be truncated or damaged ({})",
                  printable(matio_complaint.empty() ? "no cause given" : matio_complaint)));
}

/// matio reads only from a path. It is given a private copy of the bytes that were hashed.
mat_t* open_private_copy(std::string_view bytes) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  std::string path = folder / "askbench-XXXXXX";
  const int descriptor = error ? -1 : mkstemp(path.data());
  bool copied = false;
  mat_t* file = nullptr;
  if (descriptor >= 0) {
    close(descriptor);
    copied = (std::ofstream(path, std::ios::binary) << bytes).flush().good();
    if (copied) file = Mat_Open(path.c_str(), MAT_ACC_RDONLY);
    unlink(path.c_str());
  }
  if (!copied)
    throw FormatError(
        "a MAT file is read from a temporary copy; set TMPDIR to a folder with room for it");
  if (file == nullptr) refuse_mat();
  return file;
}

using MatVariable = std::shared_ptr<matvar_t>;

std::span<const std::size_t> extents_of(const matvar_t& variable) {
  return {variable.dims, static_cast<std::size_t>(variable.rank)};
}

std::size_t cell_count(const matvar_t& variable) {
  std::size_t count = 1;
  for (const std::size_t extent : extents_of(variable)) count *= extent;
  return count;
}

/// MATLAB has no vectors, and a single row is no table, so 1 x n is read as n x 1.
std::vector<std::size_t> table_shape(std::span<const std::size_t> extents) {
  if (extents.size() == 2 && extents[0] == 1) return {extents[1]};
  return {extents.begin(), extents.end()};
}

Element mat_element(const matvar_t& variable) {
  if (variable.isComplex != 0)
    throw FormatError("its values are complex; expected real or whole numbers");
  const std::size_t size = Mat_SizeOf(variable.data_type);
  switch (variable.data_type) {
    case MAT_T_SINGLE:
    case MAT_T_DOUBLE:
      return {'f', size};
    case MAT_T_INT8:
    case MAT_T_INT16:
    case MAT_T_INT32:
    case MAT_T_INT64:
      return {'i', size};
    default:
      return {'u', size};
  }
}

/// The rows of a character matrix, which is stored by columns.
std::vector<std::string> character_rows(const matvar_t& variable) {
  if (variable.class_type != MAT_C_CHAR || variable.rank != 2)
    throw FormatError("its cells are not all text; save numbers as a matrix, with cell2mat");
  const std::size_t rows = variable.dims[0];
  if (cell_count(variable) == 0) return {""};
  if (variable.data == nullptr) refuse_mat();
  const std::string_view bytes(static_cast<const char*>(variable.data), variable.nbytes);
  const bool utf8 = variable.data_type == MAT_T_UTF8;
  const std::size_t unit = utf8 ? 1 : Mat_SizeOf(variable.data_type);
  if (unit == 0 || unit > 4 || rows > bytes.size()) refuse_mat();
  std::vector<std::string> texts(rows);
  std::vector<std::u32string> codes(rows);
  for (std::size_t at = 0, letter = 0; at + unit <= bytes.size(); at += unit) {
    if (utf8) {
      const bool continues = at > 0 && (bytes[at] & 0xc0) == 0x80;
      texts[(continues ? letter - 1 : letter++) % rows] += bytes[at];
    } else {
      char32_t code = 0;
      std::memcpy(&code, &bytes[at], unit);
      codes[letter++ % rows] += code;
    }
  }
  if (!utf8) std::ranges::transform(codes, texts.begin(), utf8_of);
  return texts;
}

Array text_cells(const matvar_t& variable) {
  std::vector<std::string> texts;
  for (const matvar_t* cell :
       std::span(static_cast<matvar_t**>(variable.data), cell_count(variable))) {
    if (cell == nullptr) refuse_mat();
    std::vector<std::string> rows = cell->rank == 0 || cell_count(*cell) == 0
                                        ? std::vector<std::string>{""}
                                        : character_rows(*cell);
    if (rows.size() != 1) throw FormatError("one of its cells holds several rows of text");
    texts.push_back(std::move(rows[0]));
  }
  return text_array(texts, table_shape(extents_of(variable)));
}

/// MATLAB's compressed columns, as the arrays that SciPy would save.
std::unique_ptr<Archive> compressed_columns(const MatVariable& variable) {
  const auto& sparse = *static_cast<const mat_sparse_t*>(variable->data);
  if (variable->rank != 2 || sparse.njc == 0 || sparse.jc == nullptr) refuse_mat();
  const std::size_t entries = sparse.jc[sparse.njc - 1];
  if (entries > std::min(sparse.nir, sparse.ndata)) refuse_mat();
  const auto vector = [&](Element element, const void* values, std::size_t count) {
    return Array{
        element, {count}, {{static_cast<const char*>(values), count * element.size}, variable}};
  };
  return std::make_unique<HeldArrays>(
      "MAT",
      std::map<std::string, Array>{{"format", text_array({"csc"}, {1})},
                                   {"shape", vector({'u', sizeof(std::size_t)}, variable->dims, 2)},
                                   {"indptr", vector({'u', 4}, sparse.jc, sparse.njc)},
                                   {"indices", vector({'u', 4}, sparse.ir, entries)},
                                   {"data", vector(mat_element(*variable), sparse.data, entries)}});
}

class Mat final : public Archive {
 public:
  explicit Mat(const Bytes& bytes) : bytes_(bytes) {
    Mat_LogInitFunc("askbench", note_matio_complaint);
    matio_complaint.clear();
    if (is_hdf5(bytes.view)) {
      refuse_values_outside_hdf5(bytes);
    } else {
      refuse_damaged_mat(bytes.view);
    }
    file_.reset(open_private_copy(bytes.view));
    while (const MatVariable variable{Mat_VarReadNextInfo(file_.get()), Mat_VarFree}) {
      if (variable->name != nullptr && *variable->name != 0)
        note(*variable, variable->name, {variable->name});
    }
    if (places_.empty()) {
      throw FormatError(
          fmt::format("it is a MAT file without a matrix that matio can read; {}", way_on));
    }
  }

  std::string format() const override { return "MAT"; }
  std::vector<std::string> names() const override {
    std::vector<std::string> names;
    names.reserve(places_.size());
    for (const auto& [name, place] : places_) names.push_back(name);
    return names;
  }

  std::unique_ptr<Archive> sparse_arrays(const std::string& name) const override {
    return places_.at(name).sparse ? compressed_columns(read(name)) : nullptr;
  }

  Array array(const std::string& name) const override {
    if (places_.at(name).sparse)
      throw FormatError("it is sparse; save labels as a full matrix, with full()");
    if (!places_.at(name).readable && is_hdf5(bytes_.view)) {
      // matio does not know the class of a matrix that h5py wrote in MATLAB's layout.
      if (std::optional<Array> matrix = read_matlab_dataset(bytes_, name)) {
        matrix->shape = table_shape(matrix->shape);
        return *std::move(matrix);
      }
    }
    const MatVariable variable = read(name);
    if (variable->class_type == MAT_C_CELL) return text_cells(*variable);
    if (variable->class_type == MAT_C_CHAR) {
      const std::vector<std::string> rows = character_rows(*variable);
      return text_array(rows, {rows.size()});
    }
    return {.element = mat_element(*variable),
            .shape = table_shape(extents_of(*variable)),
            .bytes = {{static_cast<const char*>(variable->data), variable->nbytes}, variable},
            .column_major = true};
  }

 private:
  static constexpr std::string_view way_on =
      "save tables, strings and categorical arrays after table2array or cellstr, or write them as "
      "CSV with writetable";

  struct Place {
    std::vector<std::string> path;  ///< A variable, and then the fields of structures within it.
    std::size_t cells;
    bool sparse;
    bool readable;
  };

  /// Lists a variable. The field f of a single structure s is listed as "s.f".
  void note(matvar_t& variable, const std::string& name, const std::vector<std::string>& path) {
    const matio_classes kind = variable.class_type;
    const std::size_t cells = variable.dims == nullptr ? 0 : cell_count(variable);
    if (kind != MAT_C_STRUCT || cells != 1) {
      const bool readable = kind == MAT_C_CELL || (kind >= MAT_C_CHAR && kind <= MAT_C_UINT64);
      places_[name] = {path, cells, kind == MAT_C_SPARSE, readable};
      return;
    }
    char* const* fields = Mat_VarGetStructFieldnames(&variable);
    for (std::size_t i = 0; fields != nullptr && i < Mat_VarGetNumberOfFields(&variable); ++i) {
      matvar_t* field = Mat_VarGetStructFieldByIndex(&variable, i, 0);
      if (field == nullptr || fields[i] == nullptr) continue;
      std::vector<std::string> longer = path;
      longer.emplace_back(fields[i]);
      note(*field, name + '.' + fields[i], longer);
    }
  }

  MatVariable read(const std::string& name) const {
    const Place& place = places_.at(name);
    if (!place.readable)
      throw FormatError(fmt::format("it is not a matrix or a cell array of text; {}", way_on));
    if (place.cells == 0) throw FormatError("it has no rows of values");
    if (!place.sparse && place.cells > most_parsed_bytes / sizeof(double)) {
      throw FormatError(fmt::format("it has {} values and the limit is {}; save it as NPY",
                                    place.cells, most_parsed_bytes / sizeof(double)));
    }
    matio_complaint.clear();
    MatVariable whole(Mat_VarRead(file_.get(), place.path[0].c_str()), Mat_VarFree);
    matvar_t* part = whole.get();
    for (const std::string& field : std::span(place.path).subspan(1)) {
      if (part != nullptr) part = Mat_VarGetStructFieldByName(part, field.c_str(), 0);
    }
    if (part == nullptr || part->data == nullptr || !matio_complaint.empty()) refuse_mat();
    return {std::move(whole), part};
  }

  Bytes bytes_;
  std::unique_ptr<mat_t, int (*)(mat_t*)> file_{nullptr, Mat_Close};
  std::map<std::string, Place> places_;
};

}  // namespace

std::unique_ptr<Archive> open_mat(const Bytes& bytes) { return std::make_unique<Mat>(bytes); }

}  // namespace askbench
