#include "mesh/draft/msh_text.hpp"

#include <fmt/format.h>

#include <sstream>
#include <unordered_map>

namespace curlew::mesh::model {

std::string MshText::saving_as(const std::string& file_name) {
  return fmt::format("Mesh.Format = 1;\nMesh.MshFileVersion = 2.2;\nMesh.Binary = 0;\nSave \"{}\";\n",
                     file_name);
}

MshText::MshText(const std::string& content) : heading(content.substr(0, content.find("\n$Nodes\n") + 1)) {
  std::istringstream text(content);
  const auto count_after = [&](std::string_view title) {
    for (std::string line; std::getline(text, line) && line != title;) {
    }
    int count = 0;
    text >> count;
    return count;
  };
  std::unordered_map<std::int64_t, int> places;
  for (int left = count_after("$Nodes"); left > 0 && text; --left) {
    std::int64_t tag = 0;
    Point& at = nodes.emplace_back();
    text >> tag >> at.x >> at.y >> at.z;
    places[tag] = static_cast<int>(nodes.size()) - 1;
  }
  for (int left = count_after("$Elements"); left > 0 && text; --left) {
    std::int64_t tag = 0;
    int number = 0, tag_count = 0;
    Cell& cell = cells.emplace_back();
    text >> tag >> number >> tag_count >> cell.group >> cell.entity;
    const GmshElementType type = find_gmsh_element_type(number).value();
    cell.shape = type.shape;
    while (std::ssize(cell.nodes) < type.nodes && text >> tag) cell.nodes.push_back(places.at(tag));
  }
}

}  // namespace curlew::mesh::model
