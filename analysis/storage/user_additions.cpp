#include "analysis/storage/user_additions.hpp"

#include <fmt/core.h>

#include "analysis/storage/hdf5_arrays.hpp"
#include "analysis/storage/results_file.hpp"

namespace askbench {
namespace {

constexpr const char* own_list = "own_attributes";
/// For the files of version 0.1, which have no such list.
constexpr const char* first_own_list =
    "name family scenario data_hashes version build kernels caveat reference";

void find_added_attributes(const H5::H5Object& found, const H5::H5Object& written,
                           const std::string& path, std::vector<std::string>& added) {
  const auto size = [](const H5::Attribute& each) {
    return each.getSpace().getSimpleExtentNpoints();
  };
  for (int index = 0; index < found.getNumAttrs(); ++index) {
    const H5::Attribute attribute = found.openAttribute(static_cast<unsigned>(index));
    const std::string name = attribute.getName();
    // Of a list of texts on the root, only the first would be kept.
    if (!written.attrExists(name) ||
        (path == "/" && size(attribute) > size(written.openAttribute(name))))
      added.push_back(fmt::format("the attribute {} of {}", name, path));
  }
}

void find_additions(const H5::Group& found, const H5::Group& written, const std::string& path,
                    std::vector<std::string>& added) {
  find_added_attributes(found, written, path, added);
  for (hsize_t index = 0; index < found.getNumObjs(); ++index) {
    const std::string name = found.getObjnameByIdx(index);
    if (!written.nameExists(name)) {
      added.push_back(path + name);
    } else if (written.childObjType(name) == H5O_TYPE_GROUP) {
      find_additions(found.openGroup(name), written.openGroup(name), path + name + '/', added);
    } else {
      find_added_attributes(found.openDataSet(name), written.openDataSet(name), path + name, added);
    }
  }
}

}  // namespace

Notes take_notes(Results& stored, const std::filesystem::path& path) {
  const auto listed = stored.provenance.extract(own_list);
  const std::string own = fmt::format(" {} ", listed ? listed.mapped() : first_own_list);
  Notes notes;
  for (const auto& [name, text] : stored.provenance) {
    if (own.find(' ' + name + ' ') == std::string::npos) notes[name] = text;
  }
  if (!listed) {
    // Reading a file of format 1 supplies texts that it does not have.
    const H5::Group root = hdf5::open_file(path, H5F_ACC_RDONLY).openGroup("/");
    std::erase_if(notes, [&](const auto& note) { return !root.attrExists(note.first); });
  }
  for (const auto& [name, text] : notes) stored.provenance.erase(name);
  return notes;
}

Results with_notes(Results results, Notes notes) {
  std::string own;
  for (const auto& [name, text] : results.provenance) own += (own.empty() ? "" : " ") + name;
  results.provenance[own_list] = own;
  results.provenance.merge(notes);
  return results;
}

std::vector<std::string> additions_in(const std::filesystem::path& path) {
  std::string image = results_skeleton(read_results(path));
  std::vector<std::string> added;
  try {
    const H5::FileAccPropList in_memory;
    in_memory.setCore(image.size(), false);
    H5Pset_file_image(in_memory.getId(), image.data(), image.size());
    const H5::H5File written(unique_name(), H5F_ACC_RDONLY, H5::FileCreatPropList::DEFAULT,
                             in_memory);
    find_additions(hdf5::open_file(path, H5F_ACC_RDONLY).openGroup("/"), written.openGroup("/"),
                   "/", added);
  } catch (const H5::Exception& failure) {
    throw std::runtime_error(
        fmt::format("cannot read {}: {}", path.string(), failure.getDetailMsg()));
  }
  return added;
}

}  // namespace askbench
