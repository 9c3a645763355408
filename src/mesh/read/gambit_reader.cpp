#include <unordered_map>

#include "core/text.hpp"
#include "element/nodes.hpp"
#include "mesh/read/readers.hpp"

namespace curlew::mesh {
namespace {

constexpr std::string_view end_of_section = "ENDOFSECTION";

struct BoundarySet {
  std::string name;
  bool lists_faces;  ///< or else nodes
  std::int64_t entries, values_per_entry;
};

class GambitReader {
 public:
  GambitReader(std::string_view content, MeshBuilder& builder, Log& log)
      : in_(content, builder.source()), builder_(builder), log_(log) {}

  void read() {
    read_header();
    while (!in_.at_end()) {
      const std::string_view title = in_.line();
      if (title.starts_with('/')) continue;  // a comment
      in_.enter(fmt::format("the section \"{}\"", excerpt(title)));
      if (title.starts_with("NODAL COORDINATES")) {
        read_nodes();
      } else if (title.starts_with("ELEMENTS/CELLS")) {
        read_elements();
      } else if (title.starts_with("ELEMENT GROUP")) {
        read_group();
      } else if (!title.starts_with("BOUNDARY CONDITIONS") || !read_boundary_set()) {
        in_.skip_past_line(end_of_section);
        continue;
      }
      in_.expect(end_of_section);
    }
    check_completeness();
    for (const Element& element : elements_) {
      builder_.add_tetrahedron(element.tag, element.nodes, element.regions);
    }
  }

 private:
  struct Element {
    ElementTag tag;
    std::vector<std::int32_t> nodes;
    GroupSet regions;

    std::int32_t corner(int i) const { return nodes[element::corner_nodes(nodes.size() == 4 ? 1 : 2)[i]]; }
  };

  void read_header() {
    in_.skip_past_line("NUMNP");
    announced_ = {in_.integer("a count"), in_.integer("a count"), in_.integer("a count"),
                  in_.integer("a count")};
    if (const auto dimensions = in_.integer("a count of dimensions"); dimensions != 3) {
      in_.fail("this mesh is {}-D (NDFCD = {}) and has no tetrahedra. Export a 3-D volume mesh.", dimensions,
               dimensions);
    }
    in_.skip_past_line(end_of_section);
  }

  void read_nodes() {
    for (auto left = in_.checked_count(announced_.nodes); left > 0; --left) {
      const NodeTag tag = in_.integer("a node number");
      const Point position{in_.real("a coordinate"), in_.real("a coordinate"), in_.real("a coordinate")};
      define_node(builder_, in_, tag, position);
    }
  }

  void read_elements() {
    has_elements_ = true;
    std::vector<std::int32_t> nodes;
    for (auto left = in_.checked_count(announced_.elements); left > 0; --left) {
      const ElementTag tag{in_.integer("an element number")};
      const auto shape = in_.integer("an element type");
      nodes.resize(in_.checked_count(in_.integer("a count of nodes")));
      for (std::int32_t& node : nodes) node = cited_vertex(builder_, in_, tag, in_.integer("a node number"));
      constexpr int brick = 4, wedge = 5, tetrahedron = 6, pyramid = 7;
      if (shape == brick) builder_.note_other_shape("hexahedra");
      if (shape == wedge) builder_.note_other_shape("prisms");
      if (shape == pyramid) builder_.note_other_shape("pyramids");
      if (shape == tetrahedron) add_tetrahedron(tag, nodes);
      if (shape < 1 || shape > pyramid) {
        in_.fail("element {} has the unknown type {}. Export the mesh again.", tag.value(), shape);
      }
      if (!index_of_tag_.emplace(tag.value(), shape == tetrahedron ? std::ssize(elements_) - 1 : -1).second) {
        in_.fail("element {} is defined twice. Export the mesh again.", tag.value());
      }
    }
  }

  void add_tetrahedron(ElementTag tag, const std::vector<std::int32_t>& nodes) {
    // A ten-node element's nodes come layer by layer, which is the builder's order too.
    if (nodes.size() != 4 && nodes.size() != 10) {
      in_.fail("tetrahedron {} has {} nodes, not 4 or 10. Export the mesh again.", tag.value(), nodes.size());
    }
    elements_.push_back({tag, nodes, GroupSet{0}});
  }

  /// Null for an element that is not a tetrahedron.
  Element* cited_element(std::int64_t tag) {
    const auto found = index_of_tag_.find(tag);
    if (found == index_of_tag_.end()) {
      in_.fail("element {} is cited, but the file does not define it. Export the mesh again.", tag);
    }
    return found->second < 0 ? nullptr : &elements_[found->second];
  }

  void read_group() {
    ++groups_;
    in_.expect("GROUP:");
    const int number = in_.narrowed(in_.integer("a group number"));
    in_.expect("ELEMENTS:");
    const auto count = in_.checked_count(in_.integer("a count"));
    in_.line();
    builder_.regions().name(number, std::string(in_.line()));

    // Flags precede the elements. Some writers miscount them, so the elements are taken from the end.
    std::vector<std::int64_t> numbers;
    while (!in_.next_is(end_of_section)) numbers.push_back(in_.integer("an element number"));
    if (std::ssize(numbers) < count) {
      in_.fail("group {} lists fewer than its {} elements. Export the mesh again.", number, count);
    }
    const GroupSet region = builder_.regions().set_of({number});
    for (const std::int64_t tag : std::span(numbers).last(count)) {
      if (Element* element = cited_element(tag)) {
        element->regions = builder_.regions().union_of(element->regions, region);
      }
    }
  }

  /// The name fills the first 32 columns, flush right, and may hold blanks and digits. Other writers use
  /// free format, where it ends at the first number.
  BoundarySet read_boundary_header() {
    const std::vector<std::string_view> words = split_words(in_.line());
    const auto is_column = [&](std::size_t i) {
      constexpr std::ptrdiff_t width = 8;  // numbers end 8 or 10 columns apart; a name's words end closer
      return to_integer(words[i]) && words[i].end() - words[i - 1].end() >= width;
    };
    std::size_t first = 1;
    while (first < words.size() && !is_column(first)) ++first;
    if (first + 3 > words.size()) {
      for (first = 1; first < words.size() && !to_integer(words[first]);) ++first;
    }
    const auto number = [&](std::size_t i) {
      const auto value = first + i < words.size() ? to_integer(words[first + i]) : std::nullopt;
      if (!value) in_.fail("expected a boundary set's name and three numbers. Export the mesh again.");
      return in_.checked_count(*value);
    };
    const bool lists_faces = number(0) == 1;
    return {std::string(words[0].begin(), words[first - 1].end()), lists_faces, number(1), number(2)};
  }

  /// Returns false for a set that is to be skipped.
  bool read_boundary_set() {
    const int number = ++boundary_sets_;
    const BoundarySet set = read_boundary_header();
    if (!set.lists_faces) {
      log_.warn(fmt::format("{}: the boundary set \"{}\" lists nodes, not faces, and is ignored.",
                            builder_.source(), excerpt(set.name)));
      return false;
    }
    builder_.surfaces().name(number, set.name);
    const GroupSet surface = builder_.surfaces().set_of({number});
    for (auto left = set.entries; left > 0; --left) {
      const Element* const element = cited_element(in_.integer("an element number"));
      in_.integer("an element type");
      const auto face = in_.integer("a face number");
      for (auto values = set.values_per_entry; values > 0; --values) in_.word();
      if (element == nullptr) continue;
      if (face < 1 || face > faces_per_element) {
        in_.fail("a tetrahedron has no face {}. Export the mesh again.", face);
      }
      constexpr std::array<std::array<int, 3>, faces_per_element> faces{
          {{1, 0, 2}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}}};
      const auto [a, b, c] = faces[face - 1];
      builder_.add_triangle({element->corner(a), element->corner(b), element->corner(c)}, surface);
    }
    return true;
  }

  void check_completeness() const {
    const bool lacks_sets = boundary_sets_ < announced_.boundary_sets;
    if (!has_elements_ || groups_ < announced_.groups || (lacks_sets && boundary_sets_ > 0)) {
      in_.fail(
          "the file ends before all the sections that its header announces, so it is cut off. Copy or export "
          "it again.");
    }
    // Some complete files announce boundary sets and have none, so this is only a warning.
    if (lacks_sets) {
      log_.warn(fmt::format("{}: the header announces {}, but the file has none. It may be cut off.",
                            builder_.source(),
                            counted(announced_.boundary_sets, "boundary set", "boundary sets")));
    }
  }

  Scanner in_;
  MeshBuilder& builder_;
  Log& log_;
  struct {
    std::int64_t nodes, elements, groups, boundary_sets;
  } announced_{};  // the counts in the file's header
  bool has_elements_ = false;
  int groups_ = 0;
  int boundary_sets_ = 0;
  std::vector<Element> elements_;  // held back until the groups, which come later, are known
  std::unordered_map<std::int64_t, std::ptrdiff_t> index_of_tag_;
};

}  // namespace

void read_gambit(std::string_view content, MeshBuilder& builder, Log& log) {
  GambitReader(content, builder, log).read();
}

}  // namespace curlew::mesh
