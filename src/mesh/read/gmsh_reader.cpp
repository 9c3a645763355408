#include <map>

#include "core/text.hpp"
#include "mesh/read/gmsh_elements.hpp"
#include "mesh/read/readers.hpp"

namespace curlew::mesh {
namespace {

class GmshReader {
 public:
  GmshReader(std::string_view content, MeshBuilder& builder, Log& log)
      : in_(content, builder.source()), builder_(builder), log_(log) {}

  void read() {
    bool has_elements = false;
    while (!in_.at_end()) {
      const std::string section(in_.line());
      if (!section.starts_with('$')) continue;  // Gmsh also skips text between sections
      in_.enter(excerpt(section));
      const std::string end = "$End" + section.substr(1);
      if (section == "$MeshFormat") {
        read_format();
      } else if (section == "$PhysicalNames") {
        read_names();
      } else if (section == "$Entities" || section == "$PartitionedEntities") {
        read_entities(section == "$PartitionedEntities");
      } else if (section == "$Nodes") {
        is_version_4_ ? read_node_blocks() : read_node_list(false);
      } else if (section == "$ParametricNodes") {
        read_node_list(true);
      } else if (section == "$Elements") {
        is_version_4_ ? read_element_blocks() : read_element_list();
        has_elements = true;
      } else {
        in_.skip_past_line(end);
        continue;
      }
      in_.expect(end);
    }
    if (!has_elements) {
      in_.fail("the file ends before any $Elements section, so it is cut off. Copy or export it again.");
    }
    if (!is_version_4_ && has_names_ && !has_grouped_elements_) {
      log_.warn(builder_.source() +
                ": it names physical groups, but no element is in one. MSH 2.2 loses them when "
                "Mesh.SaveAll is on: turn that off, or save as 4.1.");
    }
  }

 private:
  void read_format() {
    const std::string_view version = in_.word();
    lists_embedded_entities_ = version == "4.2";
    is_version_4_ = version == "4.1" || version == "4.2";
    if (!is_version_4_ && version != "2" && !version.starts_with("2.")) {
      in_.fail(
          "this is MSH version {}, and curlew reads 2.2, 4.1 and 4.2. Save it again with "
          "\"gmsh FILE -save -format msh41\".",
          excerpt(version));
    }
    is_binary_ = in_.integer("the file type") != 0;
    size_bytes_ = in_.integer("the data size");
    if (!is_binary_) return;
    if (size_bytes_ != 8 && !(is_version_4_ && size_bytes_ == 4)) {
      in_.fail("a data size of {} is not supported. Export the mesh as ASCII.", size_bytes_);
    }
    in_.line();
    in_.count_bytes();
    const auto one = in_.raw<std::int32_t>(false);
    swaps_bytes_ = one == 1 << 24;
    if (one != 1 && !swaps_bytes_) {
      in_.fail("the binary header is damaged, as happens when a file is copied as text. Copy it again.");
    }
  }

  void read_names() {
    has_names_ = true;
    for (auto count = in_.checked_count(in_.integer("a count")); count > 0; --count) {
      const auto dimension = in_.integer("a dimension");
      const int number = std::abs(in_.narrowed(in_.integer("a group number")));
      std::string_view name = in_.line();
      if (name.size() >= 2 && name.starts_with('"') && name.ends_with('"')) {
        name = name.substr(1, name.size() - 2);
      }
      if (Groups* groups = groups_in(dimension)) groups->name(number, std::string(name));
    }
  }

  void read_entities(bool are_partitioned) {
    if (are_partitioned) {
      size("a count");
      skip_integers(2 * count());  // ghost entities, each with its partition
    }
    const std::array counts{count(), count(), count(), count()};
    for (int dimension = 0; dimension <= 3; ++dimension) {
      for (auto left = counts[dimension]; left > 0; --left) read_entity(dimension, are_partitioned);
    }
  }

  void read_entity(int dimension, bool is_partitioned) {
    const int tag = integer("an entity number");
    // An interface between partitions inherits its volume's groups, but is not a surface of the model.
    bool is_a_cut = false;
    if (is_partitioned) {
      is_a_cut = integer("a dimension") != dimension;
      integer("an entity number");
      skip_integers(count());
    }
    for (int i = 0; i < (dimension == 0 ? 3 : 6); ++i) skip_real();
    std::vector<int> numbers(count());
    for (int& number : numbers) number = std::abs(integer("a group number"));  // the sign is an orientation
    if (dimension > 0) skip_integers(count());
    if (dimension > 0 && lists_embedded_entities_) skip_integers(2 * count());
    if (Groups* groups = groups_in(dimension); groups != nullptr && !is_a_cut) {
      entity_groups_[{dimension, tag}] = groups->set_of(std::move(numbers));
    }
  }

  void read_node_list(bool is_parametric) {
    for (auto left = count_on_own_line(); left > 0; --left) {
      const NodeTag tag = tag_or_size("a node number");
      define_node(builder_, in_, tag, position());
      if (!is_parametric) continue;
      const int dimension = integer("a dimension");
      integer("an entity number");
      for (int i = 0; dimension < 3 && i < dimension; ++i) skip_real();
    }
  }

  /// Reads the number of blocks, and skips the number of entries and their range of tags.
  std::int64_t block_count() {
    const auto blocks = count();
    count();
    for (int i = 0; i < 2; ++i) size("a number");
    return blocks;
  }

  void read_node_blocks() {
    for (auto blocks = block_count(); blocks > 0; --blocks) {
      const int dimension = integer("a dimension");
      integer("an entity number");
      const int parameters = integer("0 or 1") != 0 ? dimension : 0;
      std::vector<NodeTag> tags(count());
      for (NodeTag& tag : tags) tag = size("a node number");
      for (const NodeTag tag : tags) {
        define_node(builder_, in_, tag, position());
        for (int i = 0; i < parameters; ++i) skip_real();
      }
    }
  }

  void read_element_list() {
    for (auto left = count_on_own_line(); left > 0;) {
      // Text has a type and a count of tags for each element; binary has them once for a run of elements.
      const std::int64_t text_tag = is_binary_ ? 0 : in_.integer("an element number");
      const GmshElementType type = element_type();
      const auto run = is_binary_ ? in_.checked_count(integer("a count")) : 1;
      const auto tag_count = in_.checked_count(integer("a count of tags"));
      for (auto i = run; i > 0; --i, --left) {
        const ElementTag tag{is_binary_ ? integer("an element number") : text_tag};
        const int number = tag_count > 0 ? std::abs(integer("a group number")) : 0;
        skip_integers(tag_count - 1);
        has_grouped_elements_ = has_grouped_elements_ || number != 0;
        Groups* const groups = groups_in(type.shape == GmshShape::tetrahedron ? 3
                                         : type.shape == GmshShape::triangle  ? 2
                                                                              : 0);
        read_element(tag, type, groups != nullptr && number != 0 ? groups->set_of({number}) : GroupSet{0});
      }
    }
  }

  void read_element_blocks() {
    for (auto blocks = block_count(); blocks > 0; --blocks) {
      const int dimension = integer("a dimension");
      const int entity = integer("an entity number");
      const GmshElementType type = element_type();
      // Ignore the block's groups if its dimension does not match the element's shape.
      const bool is_consistent = dimension == (type.shape == GmshShape::tetrahedron ? 3 : 2);
      const GroupSet groups = is_consistent ? entity_groups_[{dimension, entity}] : GroupSet{0};
      for (auto left = count(); left > 0; --left) {
        read_element(ElementTag{size("an element number")}, type, groups);
      }
    }
  }

  void read_element(ElementTag tag, const GmshElementType& type, GroupSet groups) {
    nodes_.resize(type.nodes);
    for (std::int32_t& node : nodes_) node = cited_vertex(builder_, in_, tag, tag_or_size("a node number"));
    switch (type.shape) {
      case GmshShape::tetrahedron: add_tetrahedron(tag, groups); break;
      case GmshShape::triangle: builder_.add_triangle({nodes_[0], nodes_[1], nodes_[2]}, groups); break;
      case GmshShape::hexahedron: builder_.note_other_shape("hexahedra"); break;
      case GmshShape::prism: builder_.note_other_shape("prisms"); break;
      case GmshShape::pyramid: builder_.note_other_shape("pyramids"); break;
      default: break;
    }
  }

  void add_tetrahedron(ElementTag tag, GroupSet regions) {
    if (places_.size() != nodes_.size()) {
      const std::optional<int> order = element::CurvedShape::order_with(static_cast<int>(nodes_.size()));
      if (!order) {
        in_.fail(
            "a tetrahedron of {} nodes is not supported. Set Mesh.ElementOrder to at most {}, and "
            "Mesh.SecondOrderIncomplete to 0.",
            nodes_.size(), element::CurvedShape::highest_geometry_order);
      }
      places_ = gmsh_node_places(*order);
    }
    std::vector<std::int32_t> in_lattice_order(nodes_.size());
    for (std::size_t i = 0; i < nodes_.size(); ++i) in_lattice_order[places_[i]] = nodes_[i];
    builder_.add_tetrahedron(tag, in_lattice_order, regions);
  }

  GmshElementType element_type() {
    const int number = integer("an element type");
    const auto type = find_gmsh_element_type(number);
    if (!type) in_.fail("element type {} is not supported. Mesh the model with tetrahedra.", number);
    return *type;
  }

  Groups* groups_in(std::int64_t dimension) {
    return dimension == 3 ? &builder_.regions() : dimension == 2 ? &builder_.surfaces() : nullptr;
  }

  // The format's three kinds of number, as text or as bytes.

  int integer(std::string_view what) {
    return in_.narrowed(is_binary_ ? in_.raw<std::int32_t>(swaps_bytes_) : in_.integer(what));
  }
  std::int64_t size(std::string_view what) {
    if (!is_binary_) return in_.integer(what);
    return size_bytes_ == 4 ? in_.raw<std::uint32_t>(swaps_bytes_) : in_.raw<std::int64_t>(swaps_bytes_);
  }
  double real() { return is_binary_ ? in_.raw<double>(swaps_bytes_) : in_.real("a coordinate"); }

  std::int64_t tag_or_size(std::string_view what) {
    return is_binary_ && !is_version_4_ ? integer(what) : size(what);
  }
  std::int64_t count() { return in_.checked_count(size("a count")); }
  Point position() { return {real(), real(), real()}; }

  /// Version 2 gives its counts as text even in a binary file.
  std::int64_t count_on_own_line() {
    const auto entries = in_.checked_count(in_.integer("a count"));
    if (is_binary_) in_.line();
    return entries;
  }

  void skip_integers(std::int64_t left) {
    for (; left > 0; --left) integer("a whole number");
  }
  /// An empty entity's bounding box may overflow as text, so this does not parse it.
  void skip_real() {
    if (is_binary_) {
      in_.raw<double>(false);
    } else {
      in_.word();
    }
  }

  Scanner in_;
  MeshBuilder& builder_;
  Log& log_;
  bool has_names_ = false;
  bool has_grouped_elements_ = false;
  bool lists_embedded_entities_ = false;
  bool is_version_4_ = false;
  bool is_binary_ = false;
  bool swaps_bytes_ = false;
  std::int64_t size_bytes_ = 8;
  std::map<std::pair<int, int>, GroupSet> entity_groups_;  // by dimension and tag
  std::vector<std::int32_t> nodes_;                        // of the current element
  std::vector<int> places_;                                // the node order of the last type of tetrahedron
};

}  // namespace

void read_gmsh(std::string_view content, MeshBuilder& builder, Log& log) {
  GmshReader(content, builder, log).read();
}

}  // namespace curlew::mesh
